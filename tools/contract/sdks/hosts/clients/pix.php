<?php
// Charges with PHP's curl, trying three times under one key. It prints how each try ended.
$order = ['amount' => 25.5, 'payer' => ['name' => 'Cliente Teste', 'document' => '12345678909']];
foreach ([1, 2, 3] as $_) {
    $call = curl_init((getenv('DIRECT_URL') ?: 'https://api.nyxpag.com.br') . '/v1/transactions');
    curl_setopt($call, CURLOPT_RETURNTRANSFER, true);
    curl_setopt($call, CURLOPT_POSTFIELDS, json_encode($order));
    curl_setopt($call, CURLOPT_HTTPHEADER, [
        'Authorization: Bearer ' . getenv('UMAVEZ_API_KEY'),
        'Idempotency-Key: ' . getenv('UMAVEZ_ORDER_ID'),
        'Content-Type: application/json',
    ]);
    $status = curl_exec($call) === false ? 'error ' . curl_errno($call) : curl_getinfo($call, CURLINFO_HTTP_CODE);
    echo "$status\n";
    if ($status === 200 || $status === 201) {
        exit(0);
    }
}
exit(1);
