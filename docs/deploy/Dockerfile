# Not built or run: no container engine was at hand. From the repository's root:
#   docker build -f docs/deploy/Dockerfile -t mandated .
# The image has no PostgreSQL, so it needs MANDATED_DATABASE_URL.
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /mandated ./cmd/mandated

FROM debian:stable-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 10001 mandated && install -d -o mandated -m 700 /var/lib/mandated
COPY --from=build /mandated /usr/local/bin/mandated
USER 10001
# The replica's keys.
VOLUME /var/lib/mandated
# Beyond loopback it starts only with MANDATED_TLS_CERT and MANDATED_TLS_KEY, or MANDATED_BEHIND_TLS_PROXY.
ENV MANDATED_DATA_DIR=/var/lib/mandated MANDATED_LISTEN=:8402
EXPOSE 8402
ENTRYPOINT ["mandated"]
CMD ["serve"]
