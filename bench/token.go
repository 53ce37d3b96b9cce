package main

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"hash"
	"time"
)

// A signer makes a token for each request, since a ready-made few would all sit in a server's cache.
// A JWT library takes several times as long, out of the cores that the server is using.
type signer struct {
	mac     hash.Hash
	claims  string // a format that takes the user and the expiry
	expires int64
	scratch []byte
}

func newSigner(secret, claims string) *signer {
	return &signer{mac: hmac.New(sha256.New, []byte(secret)), claims: claims, expires: time.Now().Add(24 * time.Hour).Unix()}
}

// appendBearer appends an Authorization value with an HS256 token for the user.
func (s *signer) appendBearer(b []byte, user int) []byte {
	b = append(b, "Bearer "...)
	start := len(b)
	b = base64.RawURLEncoding.AppendEncode(b, []byte(`{"alg":"HS256","typ":"JWT"}`))
	s.scratch = fmt.Appendf(s.scratch[:0], s.claims, user, s.expires)
	b = base64.RawURLEncoding.AppendEncode(append(b, '.'), s.scratch)
	s.mac.Reset()
	s.mac.Write(b[start:])
	return base64.RawURLEncoding.AppendEncode(append(b, '.'), s.mac.Sum(s.scratch[:0]))
}
