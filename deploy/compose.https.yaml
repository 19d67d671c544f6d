# Goes after compose.yaml, and serves YEARWORM_DOMAIN with a certificate from Let's Encrypt.
services:
  deck:
    environment:
      YEARWORM_CLIP_URL: https://${YEARWORM_DOMAIN:?}

  proxy:
    environment:
      TRAEFIK_ENTRYPOINTS_API_HTTP_TLS_CERTRESOLVER: acme
      TRAEFIK_ENTRYPOINTS_API_HTTP_TLS_DOMAINS_0_MAIN: ${YEARWORM_DOMAIN:?}
      TRAEFIK_CERTIFICATESRESOLVERS_ACME_ACME_TLSCHALLENGE: "true"
      TRAEFIK_CERTIFICATESRESOLVERS_ACME_ACME_STORAGE: /certificates/acme.json
      TRAEFIK_ENTRYPOINTS_PLAIN_ADDRESS: ":80"
      TRAEFIK_ENTRYPOINTS_PLAIN_HTTP_REDIRECTIONS_ENTRYPOINT_TO: ":443"
    volumes: ["certificates:/certificates"]
    ports: !override ["80:80", "443:7400"]

volumes:
  certificates:
