//! A certificate for the providers' host names, and the CA that signs it.
//!
//! The CA can vouch for those names alone. It signs once, and its key is then thrown away, so whoever
//! trusts it trusts one certificate.

use std::sync::Arc;

use anyhow::Context;
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, CidrSubnet, DnType,
    ExtendedKeyUsagePurpose, GeneralSubtree, IsCa, KeyPair, KeyUsagePurpose, NameConstraints,
};
use serde::{Deserialize, Serialize};
use time::{Duration, OffsetDateTime};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use uuid::Uuid;

/// Apple's systems refuse a server's certificate that lasts more than 825 days.
const LIFETIME: Duration = Duration::days(820);
/// A gateway that starts with less than this left makes a new one.
const LEAST_LIFE_LEFT: Duration = Duration::days(180);
/// A client's clock may be behind ours.
const BACKDATING: Duration = Duration::days(2);

/// The certificates and the key are in PEM.
#[derive(Serialize, Deserialize)]
pub struct Identity {
    names: Vec<String>,
    expires_at_unix: i64,
    pub ca: String,
    certificate: String,
    key: String,
}

impl Identity {
    pub fn new(names: &[String]) -> anyhow::Result<Self> {
        let now = OffsetDateTime::now_utc();
        let lasting = |mut params: CertificateParams, name: &str| {
            params.distinguished_name.push(DnType::CommonName, name);
            (params.not_before, params.not_after) = (now - BACKDATING, now + LIFETIME);
            params
        };

        // Clients look a CA up by its name, so no two have the same one.
        let ca_name = format!("Umavez sandbox {}", Uuid::new_v4().simple());
        let mut ca = lasting(CertificateParams::default(), &ca_name);
        ca.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        ca.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        let every_address = [CidrSubnet::V4([0; 4], [0; 4]), CidrSubnet::V6([0; 16], [0; 16])];
        ca.name_constraints = Some(NameConstraints {
            permitted_subtrees: names.iter().cloned().map(GeneralSubtree::DnsName).collect(),
            excluded_subtrees: every_address.map(GeneralSubtree::IpAddress).into(),
        });
        let ca = CertifiedIssuer::self_signed(ca, KeyPair::generate()?)?;

        let mut server = lasting(CertificateParams::new(names)?, "Umavez sandbox");
        server.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        server.use_authority_key_identifier_extension = true;
        let key = KeyPair::generate()?;
        Ok(Self {
            names: names.into(),
            expires_at_unix: server.not_after.unix_timestamp(),
            ca: ca.pem(),
            certificate: server.signed_by(&key, &ca)?.pem(),
            key: key.serialize_pem(),
        })
    }

    /// Whether it is for exactly these names, and will last for a long while yet.
    pub fn fits(&self, names: &[String]) -> bool {
        let needed_until = OffsetDateTime::now_utc() + LEAST_LIFE_LEFT;
        self.names == names && self.expires_at_unix > needed_until.unix_timestamp()
    }

    pub fn acceptor(&self) -> anyhow::Result<TlsAcceptor> {
        let chain = vec![CertificateDer::from_pem_slice(self.certificate.as_bytes())?];
        let key = PrivateKeyDer::from_pem_slice(self.key.as_bytes())?;
        #[expect(deprecated, reason = "it takes the cryptography that the build's features choose")]
        let config = ServerConfig::builder().with_no_client_auth().with_single_cert(chain, key);
        Ok(Arc::new(config.context("the certificate and its key do not fit")?).into())
    }
}
