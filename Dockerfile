FROM node:22-alpine AS graphiql
WORKDIR /src
COPY package.json package-lock.json .npmrc ./
RUN npm ci --no-audit --no-fund
COPY web web
RUN npm run graphiql

FROM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
COPY --from=graphiql /src/web/graphiql web/graphiql
ARG VERSION=dev
RUN CGO_ENABLED=0 go build -trimpath -tags graphiql \
    -ldflags "-s -w -X steprank/internal/cli.version=$VERSION" -o /steprank .

FROM alpine:3.22
RUN adduser -D -u 10001 -h /data steprank
COPY --from=build /steprank /usr/local/bin/steprank
USER 10001
# The embedded engine keeps its data under the working directory.
WORKDIR /data
VOLUME /data
ENV STEPRANK_LISTEN=0.0.0.0:8080
EXPOSE 8080
HEALTHCHECK --interval=5s --start-period=60s CMD ["wget", "-q", "-O", "/dev/null", "http://127.0.0.1:8080/readyz"]
ENTRYPOINT ["steprank"]
CMD ["serve"]
