import base64
import io

import pytest
import zxingcpp
from PIL import Image

from contract.sandbox import call, open_account

PAYER = {"name": "Cliente Teste", "document": "123.456.789-09"}


@pytest.mark.parametrize("name", ["A", "Padaria São João & Açaí", "商店", "Loja " * 40])
def test_zxing_reads_the_br_code_from_our_image(name):
    key = open_account(name=name)["apiKey"]
    # Each charge has another id and so another pattern, which the one fixed mask must carry.
    for index, amount in enumerate([0.01, 7, 25.5, 1234.56, 99999999.99] * 5):
        body = {"externalId": f"order-{index}", "amount": amount, "payer": PAYER}
        pix = call(key, "/pix/v1/transactions", body)["data"]["pix"]

        image = Image.open(io.BytesIO(base64.b64decode(pix["qrCodeBase64"], validate=True)), formats=["PNG"])
        found = zxingcpp.read_barcodes(image.convert("L"), zxingcpp.BarcodeFormat.QRCode)
        assert [code.text for code in found] == [pix["copyPaste"]]
