// Package schedule places pods as the default scheduler does: its filters, its scores and preemption.
// The rules are those of pkg/scheduler/framework/plugins in Kubernetes 1.34. Nothing here is safe for concurrent use.
package schedule

import (
	"slices"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// Setting is what the scheduler reads besides nodes and pods. Catalogues may share one, also across goroutines.
type Setting struct {
	// ZoneSkew is that of the spread that replicas get when they ask for none.
	ZoneSkew int32
	// WholeSearch has every node looked at for every pod, however many there are.
	WholeSearch bool

	namespaces   map[string]state.Labels
	claims       map[state.Ref]*state.Claim
	volumes      map[string]*state.Volume
	attachLimits map[string][]state.AttachLimit
	// allClaims is set when a claim that is not listed does not exist.
	allClaims bool
}

// NewSetting indexes the state's namespaces and storage.
func NewSetting(st *state.State) *Setting {
	s := &Setting{
		ZoneSkew: defaultZoneSkew, namespaces: map[string]state.Labels{}, claims: map[state.Ref]*state.Claim{},
		volumes: map[string]*state.Volume{}, attachLimits: map[string][]state.AttachLimit{},
	}
	// Data without any claim or volume was more likely saved without them. Older snapshots keep their verdicts.
	s.allClaims = st.Feeds[state.FeedClaims].Complete() && len(st.Claims)+len(st.Volumes) > 0 && !st.NoTemplates
	for _, namespace := range st.Namespaces {
		s.namespaces[namespace.Name] = namespace.Labels
	}
	for _, claim := range st.Claims {
		s.claims[claim.Ref()] = claim
	}
	for _, v := range st.Volumes {
		s.volumes[v.Name] = v
	}
	for _, n := range st.CSINodes {
		s.attachLimits[n.Name] = n.Limits
	}
	return s
}

// Machine is a node as it is today.
func (s *Setting) Machine(n *state.Node) Machine {
	return Machine{Name: n.Name, Labels: n.Labels, Taints: n.Taints, Allocatable: n.Allocatable, AttachLimits: s.attachLimits[n.Name]}
}

// Catalogue is some shapes of pods, and any number of machines, compiled once for any number of clusters.
type Catalogue struct {
	setting   *Setting
	shapes    map[*state.PodShape]*Shape
	hostCount hostID
	// names numbers those of the hosts. A reimaged node is another host of the same name.
	names map[string]int
	// labelKeys is sorted.
	labelKeys []string

	volumes          map[*state.Claim]*volume
	partitions       []*partition
	partitionsByName map[string]*partition
	rules            map[string]*nodeRule
	rulesBySpec      map[*state.PodSpec]*nodeRule
	podSets          map[string]*podSet
	terms            []*term
	termsByKey       map[termKey]*term
	scopes           map[scopeKey]*spreadScope
	owners           map[state.Ref]podCounter
	labelled         map[label][]*Shape
	counterCount     int
	hostname         *partition
	defaultSpread    []spreadConstraint
	lowestPriority   int32
}

// NewCatalogue compiles the shapes that have a spec.
func NewCatalogue(setting *Setting, shapes []*state.PodShape) *Catalogue {
	c := &Catalogue{
		setting:          setting,
		shapes:           make(map[*state.PodShape]*Shape, len(shapes)),
		names:            map[string]int{},
		volumes:          map[*state.Claim]*volume{},
		partitionsByName: map[string]*partition{},
		rules:            map[string]*nodeRule{},
		rulesBySpec:      map[*state.PodSpec]*nodeRule{},
		podSets:          map[string]*podSet{},
		termsByKey:       map[termKey]*term{},
		scopes:           map[scopeKey]*spreadScope{},
		owners:           map[state.Ref]podCounter{},
	}
	c.hostname = c.topology(LabelHostname)
	c.defaultSpread = []spreadConstraint{
		{topology: c.hostname, maxSkew: defaultHostSkew},
		{topology: c.topology(LabelZone), maxSkew: setting.ZoneSkew},
	}
	c.addShapes(shapes)
	return c
}

// addShapes takes two passes, since a shape's selectors are matched against all the others.
func (c *Catalogue) addShapes(sources []*state.PodShape) {
	var shapes []*Shape
	for _, source := range sources {
		if source.Spec != nil && c.shapes[source] == nil {
			c.shapes[source] = c.newShape(source)
			shapes = append(shapes, c.shapes[source])
		}
	}
	for _, shape := range shapes {
		c.addAffinity(shape)
		c.addSpread(shape)
	}
	for _, t := range c.terms {
		for _, shape := range t.pods.shapes {
			shape.targetedBy = append(shape.targetedBy, t)
			shape.affine = true
		}
	}
	c.mergeCounters(shapes)
	// Only compiling needs these.
	c.labelled, c.volumes, c.rulesBySpec, c.podSets, c.termsByKey, c.owners = nil, nil, nil, nil, nil, nil
}

// Shape is nil for one that the catalogue was not given, or that has no spec.
func (c *Catalogue) Shape(shape *state.PodShape) *Shape { return c.shapes[shape] }

// LabelKeys lists the labels that it reads of a machine. The others may be left out.
func (c *Catalogue) LabelKeys() []string { return c.labelKeys }

func (c *Catalogue) readLabels(keys ...string) {
	for _, key := range keys {
		if i, known := slices.BinarySearch(c.labelKeys, key); !known {
			c.labelKeys = slices.Insert(c.labelKeys, i, key)
		}
	}
}
