# Settings go in a file .env beside this one. docs/deployment.md has an example.
#
#   docker compose up -d                       the server
#   docker compose --profile discord up -d     the server and the Discord bot
x-fixbook: &fixbook
  build: .
  env_file:
    - path: .env
      required: false
  volumes:
    - data:/data
  read_only: true
  tmpfs:
    - /tmp
  cap_drop:
    - ALL
  security_opt:
    - no-new-privileges:true
  stop_grace_period: 30s

services:
  server:
    <<: *fixbook
    restart: unless-stopped
    ports:
      # For a proxy on this machine. "8080:8080" opens it to the network.
      - "127.0.0.1:8080:8080"

  discord:
    <<: *fixbook
    command: ["discord"]
    profiles: ["discord"]
    # Discord resets the token of a bot that logs in a thousand times a day, as one in a crash loop would.
    restart: on-failure:5
    healthcheck:
      disable: true

volumes:
  data:
