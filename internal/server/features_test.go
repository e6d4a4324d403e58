//go:build !js

package server

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/mapside/mapside/internal/inspect"
	"github.com/mapside/mapside/internal/server/api"
	"github.com/mapside/mapside/internal/server/child"
	"github.com/mapside/mapside/internal/server/rootfs"
	"github.com/mapside/mapside/internal/server/servertest"
)

// listen returns the address of a loopback port of the test's own.
func listen(t *testing.T, serve func(net.Conn)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			serve(conn)
			_ = conn.Close()
		}
	}()
	return listener.Addr().String()
}

func table(url string, flags ...string) []string {
	return append([]string{
		"run", "-inFormat", "DBInputFormat", "-Dmapreduce.jdbc.url=" + url,
		"-Dmapreduce.jdbc.input.table.name=t", "-Dmapreduce.jdbc.input.field.names=id", "-Dmapreduce.jdbc.input.orderby=id", "out",
	}, flags...)
}

func (r running) ask(question inspect.Question, args ...string) api.Answer {
	body, err := json.Marshal(map[string]any{"args": args, "question": question})
	require.NoError(r.T, err)
	return servertest.Decode[api.Answer](r.T, r.API("POST", "/ask", string(body)), 200)
}

var planQuestion = inspect.Question{Plan: &inspect.PlanQuestion{}}

func windowQuestion(path string) inspect.Question {
	return inspect.Question{Window: &inspect.WindowQuestion{Path: path}}
}

func TestQuestions(t *testing.T) {
	s := start(t, func(c *Config) { c.Jobs = 1 })
	s.withLinks()
	s.Write("a", "1\n2\n3\n4\n")
	s.Begin(s.Endless("out")...) // which keeps no question waiting
	var plan inspect.Plan
	require.NoError(t, json.Unmarshal(s.ask(planQuestion, "splits", "-m", "4", "a").Answer, &plan))
	assert.Equal(t, 4, plan.SplitCount)
	var window inspect.Window
	require.NoError(t, json.Unmarshal(s.ask(windowQuestion("a"), "splits", "a").Answer, &window))
	assert.Equal(t, "1\n2\n3\n4\n", string(window.Bytes))

	assert.Contains(t, s.ask(planQuestion, "splits", "missing").Message, "missing: no such file")
	assert.Contains(t, s.ask(windowQuestion("link"), "splits", "a").Message, "outside the server's root")
	assert.Contains(t, s.ask(windowQuestion("state/lock"), "splits", "a").Message, "the server's own")
	refused(t, s.API("POST", "/ask", `{"args":["run","a","made"]}`), 400, "no question")
	assert.Contains(t, s.API("POST", "/ask", `{"args":["run","a","made"],"question":null}`).Text, "asks for nothing")
	assert.NoDirExists(t, filepath.Join(s.Root, "made"))

	for range maxAsked {
		s.server.service.asked <- struct{}{}
	}
	refused(t, s.API("POST", "/ask", `{"question":{}}`), 503, "too busy")
	refused(t, s.Post("run", "a", "made"), 503, "too busy")
}

func TestWhatReachesPastTheRootIsOff(t *testing.T) {
	var reached atomic.Int32
	address := listen(t, func(net.Conn) { reached.Add(1) })
	remote := "hdfs://" + address + "/a"
	s := start(t)
	s.Write("a", "k\tv\n")
	for feature, jobs := range map[string][][]string{
		"databases": {table("jdbc:postgresql://" + address + "/d"), table("jdbc:mysql://" + address + "/d"), table("jdbc:sqlite:a")},
		"hdfs":      {{"run", remote, "out"}, {"run", "a", remote}, {"run", "-script", remote, "a", "out"}, reading(remote)[3]},
		"cluster":   {{"run", "-cluster", "yarn", "a", "out"}},
	} {
		for _, args := range jobs {
			refused(t, s.Post(args...), 400, "-allow "+feature)
			assert.Contains(t, s.ask(planQuestion, args...).Message, "-allow "+feature)
		}
	}
	for _, args := range reading(remote) {
		assert.Regexp(t, "-allow hdfs|outside the server's root", s.fails(args...))
	}
	assert.Contains(t, s.ask(windowQuestion(remote), "splits", "a").Message, "outside the server's root")
	assert.Zero(t, reached.Load())

	t.Setenv("PATH", "")
	for _, name := range []string{"HADOOP_HOME", "HADOOP_CONF_DIR"} {
		t.Setenv(name, t.TempDir())
	}
	s = start(t, func(c *Config) { c.Allow = child.Features })
	assert.Contains(t, s.Run("run", remote, "out").Message, address)
	assert.NotZero(t, reached.Load())
	assert.Contains(t, s.Run("run", "-cluster", "yarn", remote, remote+"-out").Message, "hadoop")
}

// askPassword is as much of PostgreSQL as asks for a password and turns it down.
func askPassword(got chan<- string) func(net.Conn) {
	return func(conn net.Conn) {
		backend := pgproto3.NewBackend(conn, conn)
		_, _ = backend.ReceiveStartupMessage()
		backend.Send(&pgproto3.AuthenticationCleartextPassword{})
		_ = backend.Flush()
		message, _ := backend.Receive()
		if password, ok := message.(*pgproto3.PasswordMessage); ok {
			got <- password.Password
		}
		backend.Send(&pgproto3.ErrorResponse{Severity: "FATAL", Code: "28P01", Message: "authentication failed"})
		_ = backend.Flush()
	}
}

func TestAPasswordGoesOnlyToTheDatabase(t *testing.T) {
	const password = "open-sesame"
	t.Setenv("PGPASSWORD", "the owner's")
	t.Setenv("MAPSIDE_JDBC_PASSWORD", "the owner's")
	got := make(chan string, 16)
	url := "jdbc:postgresql://" + listen(t, askPassword(got)) + "/d?sslmode=disable&user=u"
	s := start(t, func(c *Config) { c.Allow = []string{child.Databases} })
	var shown string
	for _, c := range []struct {
		args []string
		sent string
	}{
		{table(url + "&password=" + password), password},
		{table(url, "-D", "mapreduce.jdbc.password="+password), password},
		{table(url), ""},
	} {
		answer := s.Post(c.args...)
		id := servertest.Decode[api.Job](t, answer, 202).ID
		shown += answer.Text + s.API("GET", "/jobs/"+id+"/events", "").Text
		require.Len(t, got, 1, s.Job(id).Message)
		assert.Equal(t, c.sent, <-got)
	}
	shown += s.API("GET", "/jobs", "").Text
	state := os.DirFS(filepath.Join(s.Root, rootfs.StateDir))
	records, err := fs.Glob(state, "*")
	require.NoError(t, err)
	for _, name := range records {
		data, err := fs.ReadFile(state, name)
		require.NoError(t, err)
		shown += fmt.Sprintf("%s\n", data)
	}
	assert.Contains(t, shown, `"version":1`)
	assert.NotContains(t, shown, password)
}
