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
    profiles: ["discord"]
    restart: unless-stopped
    # Discord resets the token of a bot that logs in a thousand times a day, as one in a crash loop would.
    # So a start waits if the last was less than two minutes ago.
    entrypoint:
      - sh
      - -c
      - >-
        if find /data -maxdepth 1 -name discord.started -mmin -2 | grep -q .; then sleep 120; fi;
        touch /data/discord.started;
        exec sh /opt/fixbook/entrypoint.sh discord
    healthcheck:
      disable: true

volumes:
  data:
