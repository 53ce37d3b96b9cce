package load

import "strconv"

// A Request is reused for every call, so append to its slices, which start empty.
type Request struct {
	Method        string
	Path          []byte
	Authorization []byte
	Body          []byte
}

func (r *Request) reset() {
	*r = Request{Path: r.Path[:0], Authorization: r.Authorization[:0], Body: r.Body[:0]}
}

func (r *Request) appendTo(b []byte, host string) []byte {
	b = append(append(b, r.Method...), ' ')
	b = append(b, r.Path...)
	b = append(append(b, " HTTP/1.1\r\nHost: "...), host...)
	if len(r.Authorization) > 0 {
		b = append(append(b, "\r\nAuthorization: "...), r.Authorization...)
	}
	if len(r.Body) > 0 {
		b = append(b, "\r\nContent-Type: application/json\r\nContent-Length: "...)
		b = strconv.AppendInt(b, int64(len(r.Body)), 10)
	}
	return append(append(b, "\r\n\r\n"...), r.Body...)
}
