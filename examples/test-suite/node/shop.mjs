// Stands for your own payment code.

/**
 * @param {string} baseUrl
 * @param {string} apiKey
 * @param {string} orderId
 * @returns {Promise<{ id: string, status: string }>}
 */
export async function billByBoleto(baseUrl, apiKey, orderId) {
  const customer = { name: "Cliente Teste", document: "123.456.789-09" };
  const request = {
    method: "POST",
    headers: { Authorization: `Bearer ${apiKey}`, "Content-Type": "application/json", "Idempotency-Key": orderId },
    body: JSON.stringify({ amount: 14990, paymentMethod: "Boleto", reference: orderId, customer }),
  };
  for (let attempt = 0; attempt < 3; attempt++) {
    const response = await fetch(`${baseUrl}/paymentintents`, request).catch(() => undefined);
    if (response?.ok) return response.json();
    if (response) throw new Error(await response.text());
  }
  throw new Error(`order ${orderId} has no answer yet`);
}
