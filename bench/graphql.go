package main

import (
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"steprank/bench/internal/load"
)

// post is a call with the API key. Variables appends the JSON of the variables and returns the subject.
func (b *bench) post(query string, variables func([]byte) ([]byte, int), check func([]byte, int) error) load.Call {
	opening, key := `{"query":`+strconv.Quote(query)+`,"variables":`, "Bearer "+b.server.key
	return load.Call{Check: check, Write: func(r *load.Request) (subject int) {
		r.Method, r.Path, r.Authorization = http.MethodPost, append(r.Path, "/graphql"...), append(r.Authorization, key...)
		r.Body, subject = variables(append(r.Body, opening...))
		r.Body = append(r.Body, '}')
		return subject
	}}
}

// about is the variables of a call whose subject, drawn by pick, is the only thing that varies.
func about(format string, pick func() int) func([]byte) ([]byte, int) {
	return func(body []byte) ([]byte, int) {
		subject := pick()
		return fmt.Appendf(body, format, subject), subject
	}
}

func fixed(variables string) func([]byte) ([]byte, int) {
	return func(body []byte) ([]byte, int) { return append(body, variables...), 0 }
}

// byGET turns a call with fixed variables into a GET.
func byGET(call load.Call, query, variables string) load.Call {
	write, path := call.Write, "/graphql?"+url.Values{"query": {query}, "variables": {variables}}.Encode()
	call.Write = func(r *load.Request) int {
		subject := write(r)
		r.Method, r.Path, r.Body = http.MethodGet, append(r.Path[:0], path...), r.Body[:0]
		return subject
	}
	return call
}

// asUser makes a call with the token of the user that it is about.
func asUser(keyed func(*bench) load.Call) func(*bench) load.Call {
	return func(b *bench) load.Call {
		call, tokens := keyed(b), b.server.signer()
		write := call.Write
		call.Write = func(r *load.Request) int {
			user := write(r)
			r.Authorization = tokens.appendBearer(r.Authorization[:0], user)
			return user
		}
		return call
	}
}

// decoded gives the result of a GraphQL response to a check.
func decoded[T any](check func(T, int) error) func([]byte, int) error {
	return func(body []byte, subject int) error {
		result, err := resultOf[T](body)
		if err != nil {
			return err
		}
		return check(result, subject)
	}
}

func single(check check) func([]byte, int) error {
	return decoded(func(e entry, subject int) error { return check([]entry{e}, subject) })
}
