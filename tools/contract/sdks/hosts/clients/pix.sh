#!/bin/sh
# Charges with curl, trying three times under one key. It prints how each try ended.
for _ in 1 2 3; do
    status=$(curl --silent --output /dev/null --write-out '%{http_code}' \
        "${DIRECT_URL:-https://api.nyxpag.com.br}/v1/transactions" \
        --header "Authorization: Bearer $UMAVEZ_API_KEY" --header "Idempotency-Key: $UMAVEZ_ORDER_ID" \
        --json '{"amount": 25.50, "payer": {"name": "Cliente Teste", "document": "12345678909"}}') || status="error $?"
    echo "$status"
    case $status in 2*) exit 0 ;; esac
done
exit 1
