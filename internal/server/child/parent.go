//go:build !js

// Package child does a request of package protocol in a process of its own, so
// that whatever the request does, the server lives on.
//
// The server starts itself again and writes one order to the child's standard
// input. Replies come back on standard output, a line each. The end of standard
// input cancels the work; since the system closes it when the server dies, a
// child never outlives its server for long.
package child

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/mapside/mapside/engine"
	"github.com/mapside/mapside/internal/protocol"
)

const (
	childFlag = "-child"
	maxReply  = 64 << 20
)

type order struct {
	Limits    Limits           `json:"limits"`
	Request   protocol.Request `json:"request"`
	CheckOnly bool             `json:"checkOnly,omitempty"`
}

// grace is how long a cancelled child has to clear up.
func (o order) grace() time.Duration {
	if o.Limits.allows(Cluster) && o.Request.Question == nil && !o.CheckOnly {
		return 30 * time.Second // it may have an application to end
	}
	return 2 * time.Second
}

// Check returns what is wrong with a job's words, such as a misuse or a path
// outside the root. Even that takes a child, since a short regular expression can
// cost seconds and hundreds of megabytes to compile.
func Check(ctx context.Context, limits Limits, args []string) error {
	_, err := order{Limits: limits, Request: protocol.Request{Args: args}, CheckOnly: true}.place(ctx, nil)
	return err
}

// Do returns the last reply to a request, or its error. The child has ended by
// then. Only a whole job needs onEvent.
func Do(ctx context.Context, limits Limits, request protocol.Request, onEvent func(engine.Event)) (protocol.Reply, error) {
	return order{Limits: limits, Request: request}.place(ctx, onEvent)
}

func (o order) place(ctx context.Context, onEvent func(engine.Event)) (protocol.Reply, error) {
	cmd, err := command(ctx)
	if err != nil {
		return protocol.Reply{}, err
	}
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return protocol.Reply{}, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return protocol.Reply{}, err
	}
	var stderr tail
	cmd.Stderr, cmd.Cancel, cmd.WaitDelay = &stderr, stdin.Close, o.grace()
	if err := cmd.Start(); err != nil {
		return protocol.Reply{}, fmt.Errorf("starting the job's process: %w", err)
	}
	overCap := watchResident(cmd.Process, o.Limits.Memory)
	_ = json.NewEncoder(stdin).Encode(o) // a child that is not reading has died, and Wait says how
	last, readErr := readReplies(stdout, onEvent)
	if readErr != nil {
		_ = cmd.Process.Kill()
	}
	waitErr := cmd.Wait()
	killed := overCap()
	switch {
	case last.Error != nil:
		return last, last.Error
	case last.Last():
		return last, nil
	case ctx.Err() != nil:
		return last, ctx.Err()
	case killed || cmd.ProcessState.ExitCode() == exitOverCap || stderr.outOfMemory():
		return last, engine.Fail("the job needed more memory than the server's cap of %s MB", o.Limits.Memory>>20).
			Try("Use fewer -workers or a smaller mapreduce.task.io.sort.mb, or start the server with a larger -memory.")
	case errors.Is(readErr, bufio.ErrTooLong):
		return last, engine.Fail("the job's reply is larger than %s MB", maxReply>>20)
	}
	why := strings.TrimSpace(errors.Join(readErr, waitErr, errors.New(stderr.String())).Error())
	return last, engine.Fail("the job's process died: %s", why)
}

func command(ctx context.Context) (*exec.Cmd, error) {
	self, err := executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, self, childFlag)
	cmd.Args[0] = os.Args[0]
	cmd.SysProcAttr = ownGroup()
	cmd.Env = append(os.Environ(),
		// The cause, not the stacks, must be the end of what a crash prints.
		"GOTRACEBACK=none",
		// A client picks the database host, which must not be sent the passwords of the server's owner.
		"MAPSIDE_JDBC_PASSWORD=", "PGPASSWORD=", "PGPASSFILE="+os.DevNull, "PGSERVICE=",
	)
	return cmd, nil
}

// readReplies returns the last reply, or none if the child ended without one.
func readReplies(r io.Reader, onEvent func(engine.Event)) (protocol.Reply, error) {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxReply)
	for lines.Scan() {
		var reply protocol.Reply
		if err := json.Unmarshal(lines.Bytes(), &reply); err != nil {
			return protocol.Reply{}, errors.Join(err, lines.Err())
		}
		if reply.Last() {
			return reply, nil
		}
		if reply.Event != nil && onEvent != nil {
			onEvent(*reply.Event)
		}
	}
	return protocol.Reply{}, lines.Err()
}

// A tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	data []byte
}

func (t *tail) Write(p []byte) (int, error) {
	const most = 1 << 10
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, p...)
	t.data = append(t.data[:0], t.data[max(0, len(t.data)-most):]...)
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.data)
}

// outOfMemory knows the Go runtime's last words when the system refuses it memory.
func (t *tail) outOfMemory() bool {
	return strings.Contains(t.String(), "out of memory") || strings.Contains(t.String(), "cannot allocate memory")
}
