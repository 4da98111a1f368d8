package schedule

// presencesInLine is how many the processor fetches from memory at once.
const presencesInLine = 5

// Preload reads what binding, unbinding or placing the pods will, and changes nothing.
// No read in a loop waits for another, so the processor fetches them from memory side by side.
func (c *Cluster) Preload(pods []*Pod) {
	var read int64
	for _, p := range pods {
		read += p.Shape.cpu + int64(len(p.Shape.softSpread))
		if p.node != nil {
			read += p.node.preload()
		}
	}
	counters := c.preloading[:0]
	for _, p := range pods {
		counters = append(counters, p.Shape.counted...)
		read += p.Shape.preloadRules()
	}
	for _, counter := range counters {
		read += int64(len(c.counters[counter]))
	}
	for _, counter := range counters {
		for i := len(c.counters[counter]) - 1; i >= 0; i -= presencesInLine {
			read += int64(c.counters[counter][i].pods)
		}
	}
	c.preloading, c.preloaded = counters, read
}

func (n *Node) preload() int64 { return n.cpu + int64(len(n.pods)) }

func (s *Shape) preloadRules() (read int64) {
	for i := range s.spread {
		read += int64(s.spread[i].maxSkew)
	}
	for i := range s.softSpread {
		read += int64(s.softSpread[i].maxSkew)
	}
	if s.affine {
		for _, t := range s.targetedBy {
			read += int64(t.weight)
		}
	}
	return read
}
