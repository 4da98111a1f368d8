// Package kube fills the state from a live API server, by list and watch only.
package kube

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/go-kit/log"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/source/kubeobj"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/source/relay"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// Options tunes the source.
type Options struct {
	UserAgent string
	// WatchTimeout is how long each watch is asked to last; it bounds how long silence goes unnoticed.
	WatchTimeout time.Duration
	// StaleLimit is how long a failing feed's data is kept.
	StaleLimit time.Duration
	// ListOnly reads each kind once, for a command that takes one look.
	ListOnly bool
	// OwnerKey names the one annotation that is kept of a namespace.
	OwnerKey string
}

// Source watches one cluster. One goroutine calls its methods.
type Source struct {
	options Options
	logger  log.Logger
	cluster string
	apis    map[state.Feed][]api

	start    func(run func(context.Context)) context.CancelFunc
	changed  func()
	running  sync.WaitGroup
	panic    relay.Panic
	watchers map[scope]*watcher
	pollers  []*poller
	// accountsDenied is set from a refusal to list every namespace's service accounts until that succeeds.
	accountsDenied bool
	argo           state.ArgoFinder
	specs          kubeobj.Specs
}

// New prepares a source; nothing is sent before Start.
func New(connection *Connection, options Options, logger log.Logger) (*Source, error) {
	apis, err := newAPIs(connection.config, options)
	if err != nil {
		return nil, fmt.Errorf("the kubeconfig's certificates or credentials are not usable: %s; get the kubeconfig again", state.Message(err.Error()))
	}
	return &Source{options: options, logger: logger, cluster: connection.Cluster, apis: apis, watchers: map[scope]*watcher{}}, nil
}

// Start begins reading, until ctx ends. It calls changed whenever Fill would differ.
func (s *Source) Start(ctx context.Context, changed func()) {
	s.changed = changed
	s.start = func(run func(context.Context)) context.CancelFunc {
		ctx, stop := context.WithCancel(ctx)
		s.running.Go(func() {
			defer s.panic.Catch(changed)
			run(ctx)
		})
		return stop
	}
	s.pollers = []*poller{
		{feed: state.FeedVersion, path: "/version", interval: s.options.WatchTimeout, parse: parseVersion},
		{feed: state.FeedDeprecatedAPIs, path: "/metrics", interval: metricsInterval, parse: parseMetrics},
	}
	for _, p := range s.pollers {
		p.client = s.apis[state.FeedNodes][0].client
		s.prepare(&p.feedHealth, p.feed)
		s.start(p.run)
	}
	s.Follow(state.New())
}

// Wait returns once everything that Start began has ended.
func (s *Source) Wait() { s.running.Wait() }

// Fill adds what is known now.
func (s *Source) Fill(st *state.State, now time.Time) {
	s.panic.Resume()
	st.Cluster = s.cluster
	someAccounts := false
	// The same order each time keeps unchanged objects in their places.
	for _, sc := range slices.SortedFunc(maps.Keys(s.watchers), scope.compare) {
		if sc != allAccounts() {
			s.watchers[sc].fill(st, now)
			someAccounts = someAccounts || sc.feed == state.FeedServiceAccounts
		}
	}
	if someAccounts {
		status := st.Feeds[state.FeedServiceAccounts]
		status.Partial = true
		st.Feeds[state.FeedServiceAccounts] = status
	} else if w := s.watchers[allAccounts()]; w != nil {
		w.fill(st, now)
	}
	for _, p := range s.pollers {
		p.fill(st, now)
	}
}

// Follow starts and stops the watches that depend on what the cluster holds,
// and reports whether it started any.
func (s *Source) Follow(st *state.State) (more bool) {
	if w := s.watchers[allAccounts()]; w != nil {
		status := w.status(time.Now())
		if status.Denied() || status.OK() {
			s.accountsDenied = status.Denied()
		}
	}
	wanted := s.scopes(st)
	for sc, w := range s.watchers {
		if !wanted[sc] {
			w.stop()
			delete(s.watchers, sc)
		}
	}
	for sc := range wanted {
		if s.watchers[sc] == nil {
			w := &watcher{scope: sc, apis: s.apis[sc.feed], objects: newStore()}
			w.converter.OwnerKey, w.converter.Specs = s.options.OwnerKey, &s.specs
			s.prepare(&w.feedHealth, sc.feed)
			w.stop = s.start(w.run)
			s.watchers[sc] = w
			more = true
		}
	}
	return more
}

func (s *Source) prepare(h *feedHealth, feed state.Feed) {
	h.Options = &s.options
	h.changed = s.changed
	h.logger = log.With(s.logger, "feed", feed)
}

func allAccounts() scope { return scope{feed: state.FeedServiceAccounts} }

// scopes lists what to watch. Services and normal events are many and mostly of no use here, so they are
// watched only where they matter. A role that may not list all service accounts may still list Argo CD's.
func (s *Source) scopes(st *state.State) map[scope]bool {
	wanted := map[scope]bool{
		{state.FeedEvents, "default", "involvedObject.kind=Node"}:        true,
		{state.FeedEvents, "", "type=Warning,involvedObject.kind!=Node"}: true,
	}
	for _, kind := range state.Kinds() {
		if !kind.Is(state.OnDemand) {
			wanted[scope{feed: kind.Feed}] = true
		}
	}
	for _, set := range st.WebhookSets {
		for _, hook := range set.Webhooks {
			namespace := hook.Service.Namespace
			if set.NeedsBackends(hook) {
				wanted[scope{feed: state.FeedServices, namespace: namespace}] = true
			}
			if hook.FailsClosed && namespace != "" {
				wanted[scope{feed: state.FeedEndpoints, namespace: namespace}] = true
			}
		}
	}
	for namespace := range s.argo.Namespaces(st) {
		if s.accountsDenied {
			wanted[scope{feed: state.FeedServiceAccounts, namespace: namespace}] = true
		}
		for _, name := range state.ArgoCRDs() {
			wanted[scope{feed: state.FeedCRDs, fields: "metadata.name=" + name}] = true
		}
	}
	return wanted
}
