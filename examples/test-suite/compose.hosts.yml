# Add this to compose.yml, and the application's calls to the providers' https addresses reach Umavez:
#   docker compose --file compose.yml --file compose.hosts.yml run --rm app
services:
  app:
    volumes:
      - umavez-tls:/umavez-tls:ro
    environment:
      NODE_EXTRA_CA_CERTS: /umavez-tls/ca.pem

  umavez:
    environment:
      UMAVEZ_TLS_LISTEN: 0.0.0.0:443
    volumes:
      - umavez-tls:/data/umavez-tls
    networks:
      default:
        aliases: [api.mercadopago.com, api.nyxpag.com.br, api.stripe.com]
    # The gateway is not root. Docker sets this by itself, and Podman does not.
    sysctls:
      net.ipv4.ip_unprivileged_port_start: 0

volumes:
  umavez-tls:
