package model

import "slices"

func (m *Model) agentPoolNames() map[string]bool {
	names := map[string]bool{}
	for _, p := range m.State.Azure.Pools {
		names[p.Name] = true
	}
	for _, n := range m.Nodes {
		names[n.agentPool] = true
	}
	return names
}

// karpenterPoolName keeps a NodePool apart from an agent pool of the same name: "default" is usual for both.
func (n *Node) karpenterPoolName(agentPools map[string]bool) string {
	if !n.ofKarpenter {
		return ""
	}
	name := n.Labels.Get("karpenter.sh/nodepool")
	if name != "" && agentPools[name] {
		return name + "-karpenter"
	}
	return name
}

// AutoProvisioned reports whether Karpenter makes and replaces the pool's nodes.
func (p *Pool) AutoProvisioned() bool {
	return len(p.Nodes) > 0 && !slices.ContainsFunc(p.Nodes, func(n *Node) bool { return !n.ofKarpenter })
}

// Hosted reports whether the pool is the system nodes of AKS Automatic, which only AKS can change.
func (p *Pool) Hosted() bool { return p.Azure == nil && len(p.Nodes) > 0 && p.Nodes[0].Hosted() }
