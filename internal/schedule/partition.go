package schedule

import "strings"

// noDomain is the class of a host that lacks a topology's label.
const noDomain = 0

// partition sorts hosts into classes that look alike to one topology or rule. A catalogue has them all before its first host.
type partition struct {
	byHost []int32
	// describe returns false for a host that is in no class.
	describe func(*Host) (string, bool)
	classes  map[string]int32
	// examples has a host of each class.
	examples []*Host
}

func (c *Catalogue) partition(name string, keys []string, describe func(*Host) (string, bool)) *partition {
	if c.partitionsByName[name] == nil {
		c.partitionsByName[name] = &partition{describe: describe, classes: map[string]int32{}, examples: []*Host{noDomain: nil}}
		c.partitions = append(c.partitions, c.partitionsByName[name])
		c.readLabels(keys...)
	}
	return c.partitionsByName[name]
}

// topology has a class for each value of the label.
func (c *Catalogue) topology(key string) *partition {
	return c.partition("topology "+key, []string{key}, func(h *Host) (string, bool) { return h.Labels.Lookup(key) })
}

// lookalikes has a class for each combination of taints, these labels and, if asked for, the name.
func (c *Catalogue) lookalikes(keys []string, byName bool) *partition {
	name := "labels " + strings.Join(keys, " ")
	if byName {
		name = "name and " + name
	}
	return c.partition(name, keys, func(h *Host) (string, bool) {
		var parts []string
		if byName {
			parts = append(parts, h.Name)
		}
		for _, key := range keys {
			if value, set := h.Labels.Lookup(key); set {
				parts = append(parts, key+"="+value)
			}
		}
		for _, taint := range h.Taints {
			parts = append(parts, taint.Key+"="+taint.Value+":"+taint.Effect)
		}
		return strings.Join(parts, " "), true
	})
}

func (p *partition) of(host hostID) int { return int(p.byHost[host]) }

// classify takes the hosts in the order of their numbers.
func (p *partition) classify(h *Host) {
	description, has := p.describe(h)
	if !has {
		p.byHost = append(p.byHost, noDomain)
		return
	}
	class, known := p.classes[description]
	if !known {
		class = int32(len(p.examples)) //nolint:gosec // There are no more than hosts.
		p.classes[description] = class
		p.examples = append(p.examples, h)
	}
	p.byHost = append(p.byHost, class)
}

// reaching pads a slice with zero values until it has that index.
func reaching[T any](s []T, index int) []T {
	if index < len(s) {
		return s
	}
	return append(s, make([]T, index+1-len(s))...)
}
