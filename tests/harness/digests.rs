//! Checksums and signatures, worked out apart from the gateway's own code.

use hmac::{Hmac, KeyInit, Mac};

/// CRC-16/CCITT-FALSE, which ends a BR Code.
pub fn crc16(text: &str) -> u16 {
    text.bytes().fold(0xFFFF, |crc, byte| {
        let shift = |crc: u16, _| if crc & 0x8000 == 0 { crc << 1 } else { (crc << 1) ^ 0x1021 };
        (0..8).fold(crc ^ (u16::from(byte) << 8), shift)
    })
}

pub fn hmac_sha256(key: &[u8], message: &str) -> Vec<u8> {
    let mac = Hmac::<sha2::Sha256>::new_from_slice(key).unwrap();
    mac.chain_update(message).finalize().into_bytes().to_vec()
}
