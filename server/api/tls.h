// The server's TLS identity, for both of its ports.
#pragma once

#include <string>

namespace errsift {

// PEM text. With no certificate, the ports speak in the clear.
struct TlsIdentity {
  std::string certificate;
  std::string key;
  std::string client_ca;  // if set, clients must show a certificate that it signed

  bool enabled() const { return !certificate.empty(); }
};

}  // namespace errsift
