//! TLS by the system's certificates, and what to tell the user when it fails.

use std::sync::{Arc, OnceLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{AlertDescription, CertificateError, ClientConfig, DigitallySignedStruct, Error, OtherError};
use rustls::{PeerIncompatible, SignatureScheme};

/// The program's own provider if it has installed one, and otherwise ring. This never installs a provider.
fn provider() -> Arc<CryptoProvider> {
    if let Some(installed) = CryptoProvider::get_default() {
        return installed.clone();
    }
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but builds everywhere in seconds"
    )]
    Arc::new(rustls::crypto::ring::default_provider())
}

pub(super) fn config() -> Result<ClientConfig, Error> {
    let provider = provider();
    let verifier = Verifier {
        provider: provider.clone(),
        system: OnceLock::new(),
    };
    // `ClientConfig::builder` would install a default provider for the whole process.
    let mut config = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        // rustls calls every verifier but its own dangerous, even the system's.
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier))
        .with_no_client_auth();
    config.alpn_protocols = vec![b"http/1.1".to_vec()];
    Ok(config)
}

/// A wrapper around the system's verifier. The system alone decides, and the wrapper makes some refusals more exact.
#[derive(Debug)]
struct Verifier {
    provider: Arc<CryptoProvider>,
    /// It is made on first use, because loading the certificates takes a while and a crawl may need none.
    system: OnceLock<Result<rustls_platform_verifier::Verifier, Error>>,
}

/// Why a server's certificates lead to no known authority, as far as they show it themselves.
#[derive(Debug, thiserror::Error)]
enum ChainFault {
    #[error("its certificate is self-signed")]
    SelfSigned,
    #[error("the server sent no intermediate certificate")]
    NoIntermediate,
}

impl Verifier {
    fn system(&self) -> Result<&rustls_platform_verifier::Verifier, Error> {
        let system = self
            .system
            .get_or_init(|| rustls_platform_verifier::Verifier::new(self.provider.clone()));
        system.as_ref().map_err(Error::clone)
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let verdict = self
            .system()?
            .verify_server_cert(certificate, intermediates, name, ocsp_response, now);
        verdict.map_err(|refusal| match chain_fault(&refusal, certificate, intermediates) {
            Some(fault) => CertificateError::Other(OtherError(Arc::new(fault))).into(),
            None => refusal,
        })
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.system()?.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.system()?.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider.signature_verification_algorithms.supported_schemes()
    }
}

fn chain_fault(
    refusal: &Error,
    certificate: &CertificateDer<'_>,
    intermediates: &[CertificateDer<'_>],
) -> Option<ChainFault> {
    let Error::InvalidCertificate(refusal) = refusal else {
        return None;
    };
    let parsed = webpki::EndEntityCert::try_from(certificate).ok()?;
    let is_self_signed = parsed.issuer() == parsed.subject();
    match refusal {
        // Many self-signed certificates call themselves authorities, and are refused for that first.
        CertificateError::UnknownIssuer | CertificateError::Other(_) if is_self_signed => Some(ChainFault::SelfSigned),
        CertificateError::UnknownIssuer if intermediates.iter().all(|other| other == certificate) => {
            Some(ChainFault::NoIntermediate)
        }
        _ => None,
    }
}

/// The message for a failed secure connection.
pub(super) fn explain(error: &Error, host: &str) -> String {
    let cause = match error {
        Error::InvalidCertificate(fault) => return explain_certificate(fault, host),
        Error::AlertReceived(AlertDescription::ProtocolVersion)
        | Error::PeerIncompatible(
            PeerIncompatible::ServerDoesNotSupportTls12Or13 | PeerIncompatible::ServerTlsVersionIsDisabledByOurConfig,
        ) => "the server has only an old protocol, from before TLS 1.2",
        Error::AlertReceived(AlertDescription::HandshakeFailure | AlertDescription::InsufficientSecurity)
        | Error::PeerIncompatible(_) => {
            "the server refused the handshake, most likely because it has only an old cipher or protocol; \
             a browser may still open the page"
        }
        Error::InvalidMessage(_) => "the server does not answer in TLS; try http://",
        other => return format!("the secure connection to {host} failed ({other})"),
    };
    format!("the secure connection to {host} failed: {cause}")
}

fn explain_certificate(fault: &CertificateError, host: &str) -> String {
    let cause = match fault {
        CertificateError::Expired | CertificateError::ExpiredContext { .. } => "its certificate has expired",
        CertificateError::NotValidYet | CertificateError::NotValidYetContext { .. } => {
            "its certificate is not valid yet; check this computer's clock"
        }
        CertificateError::NotValidForName | CertificateError::NotValidForNameContext { .. } => {
            "its certificate is for another name"
        }
        CertificateError::Revoked => "its certificate was revoked",
        CertificateError::UnknownIssuer => "its certificate is from an unknown authority",
        CertificateError::Other(other) => match other.0.downcast_ref() {
            // With only the site's own certificate to go by, the two causes look the same.
            Some(fault @ ChainFault::NoIntermediate) => {
                return format!(
                    "the certificate of {host} cannot be checked: {fault}, or its issuer is a private one; a browser \
                     may still open the page, and SSL_CERT_FILE can supply the issuer's certificate"
                );
            }
            Some(fault) => &fault.to_string(),
            None => &format!("its certificate is not valid ({other})"),
        },
        other => &format!("its certificate is not valid ({other})"),
    };
    format!("the secure connection to {host} cannot be trusted: {cause}")
}
