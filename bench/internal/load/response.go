package load

import (
	"bytes"
	"fmt"
	"strconv"
)

type response struct {
	status string
	body   []byte
}

// parseResponse reports false until raw holds a whole response, whose body then shares raw.
// It reads what Go's net/http writes, which is the server in every system measured.
func parseResponse(raw []byte) (response, bool, error) {
	head, body, ok := bytes.Cut(raw, []byte("\r\n\r\n"))
	if !ok {
		return response{}, false, nil
	}
	status := "200"
	if !bytes.HasPrefix(head, []byte("HTTP/1.1 200")) {
		line, _, _ := bytes.Cut(head, []byte("\r\n"))
		status = string(bytes.TrimPrefix(line, []byte("HTTP/1.1 ")))
	}
	if _, length, ok := bytes.Cut(head, []byte("\r\nContent-Length: ")); ok {
		length, _, _ = bytes.Cut(length, []byte("\r"))
		n, err := strconv.Atoi(string(length))
		return response{status, body}, len(body) >= n, err
	}
	// JSON holds no bare line breaks, so this ending can only be the last chunk.
	if !bytes.HasSuffix(raw, []byte("\r\n0\r\n\r\n")) {
		return response{}, false, nil
	}
	body, err := joinChunks(body)
	return response{status, body}, true, err
}

// joinChunks removes the chunked encoding in place.
func joinChunks(chunks []byte) ([]byte, error) {
	body := chunks[:0]
	for {
		line, rest, _ := bytes.Cut(chunks, []byte("\r\n"))
		size, err := strconv.ParseUint(string(line), 16, 31)
		if err != nil || int(size)+2 > len(rest) {
			return nil, fmt.Errorf("bad chunk size %.20q", line)
		}
		if size == 0 {
			return body, nil
		}
		body, chunks = append(body, rest[:size]...), rest[size+2:]
	}
}
