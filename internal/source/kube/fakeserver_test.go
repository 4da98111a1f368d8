package kube

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-kit/log"
	"k8s.io/client-go/rest"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// fakeServer hands each request of one watcher to the test. It opens no
// socket, so it runs on synctest's clock, where a sleep takes no real time.
type fakeServer struct {
	t        *testing.T
	watcher  *watcher
	requests chan *exchange
	changes  atomic.Int64
	stopped  atomic.Bool
}

// exchange is a request that waits for its answer.
type exchange struct {
	*http.Request
	status chan int
	body   *io.PipeWriter
}

func testOptions() Options { return Options{WatchTimeout: 30 * time.Second, StaleLimit: time.Minute} }

func startWatcher(t *testing.T, sc scope, options Options) *fakeServer {
	s := &fakeServer{t: t, requests: make(chan *exchange)}
	source, err := New(&Connection{config: &rest.Config{Host: "http://127.0.0.1:0", Transport: s}}, options, log.NewNopLogger())
	if err != nil {
		t.Fatal(err)
	}
	source.changed = func() { s.changes.Add(1) }
	s.watcher = &watcher{scope: sc, apis: source.apis[sc.feed], objects: newStore()}
	source.prepare(&s.watcher.feedHealth, sc.feed)
	var running sync.WaitGroup
	running.Go(func() {
		s.watcher.run(t.Context())
		s.stopped.Store(true)
	})
	t.Cleanup(running.Wait)
	return s
}

func (s *fakeServer) RoundTrip(r *http.Request) (*http.Response, error) {
	ctx := r.Context()
	reader, writer := io.Pipe()
	context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	e := &exchange{Request: r, status: make(chan int, 1), body: writer}
	select {
	case s.requests <- e:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	select {
	case status := <-e.status:
		return &http.Response{StatusCode: status, Header: http.Header{"Content-Type": {"application/json"}}, Body: reader, Request: r}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// expect waits for the next request, which must be a GET of that URI.
func (s *fakeServer) expect(uri string) *exchange {
	s.t.Helper()
	select {
	case e := <-s.requests:
		if e.Method != http.MethodGet || e.URL.RequestURI() != uri {
			s.t.Fatalf("got %s %s, want GET %s", e.Method, e.URL.RequestURI(), uri)
		}
		return e
	case <-time.After(time.Hour):
		s.t.Fatalf("no request came, want GET %s", uri)
		return nil
	}
}

// state is what the watcher reports once it has dealt with all that was sent.
func (s *fakeServer) state() *state.State {
	synctest.Wait()
	st := state.New()
	s.watcher.fill(st, time.Now())
	return st
}

func (s *fakeServer) status() state.FeedStatus { return s.state().Feeds[s.watcher.feed] }

// expectNodes checks the feed's problem, empty for none, and each node as NAME=KUBELET.
func (s *fakeServer) expectNodes(problem string, want ...string) {
	s.t.Helper()
	st := s.state()
	var got []string
	for _, n := range st.Nodes {
		got = append(got, n.Name+"="+n.KubeletVersion)
	}
	if st.Feeds[state.FeedNodes].Problem != problem || !slices.Equal(got, want) {
		s.t.Errorf("got nodes %q and problem %q, want %q and %q", got, st.Feeds[state.FeedNodes].Problem, want, problem)
	}
}

func (e *exchange) reply(status int, body string) {
	e.status <- status
	_, _ = io.WriteString(e.body, body)
	e.end()
}

func (e *exchange) refuse(status int, reason string) { e.reply(status, statusJSON(status, reason)) }

// open accepts a watch.
func (e *exchange) open() *exchange {
	e.status <- http.StatusOK
	return e
}

func (e *exchange) send(eventType, object string) {
	_, _ = fmt.Fprintf(e.body, `{"type":%q,"object":%s}`+"\n", eventType, object)
}

func (e *exchange) end() { _ = e.body.Close() }

func (e *exchange) endAfter(d time.Duration) {
	time.Sleep(d)
	e.end()
}

func statusJSON(code int, reason string) string {
	return fmt.Sprintf(`{"apiVersion":"v1","kind":"Status","status":"Failure","code":%d,"reason":%q,"message":%[2]q}`, code, reason)
}

func nodeJSON(name, kubelet, resourceVersion string) string {
	return fmt.Sprintf(`{"apiVersion":"v1","kind":"Node","metadata":{"name":%q,"resourceVersion":%q},"status":{"nodeInfo":{"kubeletVersion":%q}}}`,
		name, resourceVersion, kubelet)
}

func nodeListJSON(resourceVersion, continueToken string, nodes ...string) string {
	return fmt.Sprintf(`{"apiVersion":"v1","kind":"NodeList","metadata":{"resourceVersion":%q,"continue":%q},"items":[%s]}`,
		resourceVersion, continueToken, strings.Join(nodes, ","))
}
