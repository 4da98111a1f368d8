package sim

import "time"

// nodeWork is what replacing a node costs, in pods loaded.
const nodeWork = 15

// Join adds a Ready node with its DaemonSets' pods.
func (w *World) Join(m Machine) {
	w.work += nodeWork
	n := w.cluster.Add(m.Host, uint64(m.Subject))
	place := 0
	for class := range w.daemonsFor(m, n) {
		place++
		p := w.newPod(class, nil, m.Subject.Child(-place))
		w.cluster.Bind(&p.Pod, n)
		w.charge(class, 1)
		w.becomeReady(p)
	}
	w.queue.nodesChanged()
	w.retry(&w.homeless, w.enqueue)
}

// JoinAfter is Join at a later time.
func (w *World) JoinAfter(d time.Duration, m Machine) {
	w.after(d, event{kind: nodeJoins, index: nextID(w.coming)})
	w.coming = append(w.coming, m)
}

// Cordon makes a node unschedulable.
func (w *World) Cordon(node string) {
	w.cluster.Cordon(w.cluster.Node(node))
	w.queue.podsChanged()
}

// Delete removes a node, and kills the pods that it still has.
func (w *World) Delete(node string, turn Turn) {
	n := w.cluster.Node(node)
	left := make([]*pod, 0, len(n.Pods()))
	for _, bound := range n.Pods() {
		left = append(left, w.pods[bound.ID])
	}
	w.cluster.Remove(n)
	for _, p := range left {
		p.turn = turn
		w.terminate(p)
		w.remove(p)
	}
	w.queue.nodesChanged()
}
