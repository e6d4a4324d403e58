//go:build !js

package server

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestASlowReaderIsServedAndAStalledOneDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		go func() {
			for range 3 {
				time.Sleep(maxStall - time.Second)
				_, _ = io.CopyN(io.Discard, far, stallStep)
			}
		}()
		n, err := stallConn{Conn: near}.Write(make([]byte, 4*stallStep))
		assert.Equal(t, 3*stallStep, n)
		assert.ErrorIs(t, err, os.ErrDeadlineExceeded)
	})
}

// A connWriter has the deadlines of a connection, as net/http's own writer does.
type connWriter struct {
	http.ResponseWriter
	conn net.Conn
}

func (w connWriter) SetReadDeadline(t time.Time) error { return w.conn.SetReadDeadline(t) }

func TestASlowSenderIsHeardAndAStalledOneDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		go func() {
			for range 3 {
				time.Sleep(maxStall - time.Second)
				_, _ = io.WriteString(far, "x")
			}
		}()
		var body []byte
		var err error
		handler := boundStalls(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { body, err = io.ReadAll(r.Body) }))
		handler.ServeHTTP(connWriter{httptest.NewRecorder(), near}, httptest.NewRequest("PUT", "/", near))
		assert.Equal(t, "xxx", string(body))
		assert.ErrorIs(t, err, os.ErrDeadlineExceeded)
	})
}
