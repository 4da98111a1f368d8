package lifecycle

import (
	"fmt"
	"strings"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/checks"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/edit"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/finding"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/model"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/model/lifecycle"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/support"
)

// maxImageDays is the age up to which AKS supports a node image.
const maxImageDays = 90

func skuFindings(in *checks.Input, hosts []lifecycle.Host, removed []lifecycle.RemovedImage) []*finding.Finding {
	if in.Target.Origin == model.OriginCurrent || in.Target.NodeImage {
		return nil // A node image upgrade leaves each pool at its version.
	}
	var findings []*finding.Finding
	for _, c := range lifecycle.SKUCeilings(in.Model, hosts, in.Target.Version) {
		p := c.Pool
		if removedFrom(removed, p) != nil {
			continue // It has this reason already.
		}
		f := finding.New(osUnsupported, p.Ref(), []string{p.Name}, fmt.Sprintf("Pool %s has OS SKU %s, which %s does not support", p.Name, c.OSSKU, in.Target.Version))
		f.Note("The last version with %s is %s.", c.OSSKU, c.SKU.Last)
		f.Offer(skuFix(in, c))
		findings = append(findings, f)
	}
	return findings
}

// removedFrom is nil for a pool that still has node images.
func removedFrom(removed []lifecycle.RemovedImage, p *model.Pool) *lifecycle.RemovedImage {
	for i := range removed {
		if removed[i].Pool == p {
			return &removed[i]
		}
	}
	return nil
}

func removedFinding(r lifecycle.RemovedImage) *finding.Finding {
	p := r.Pool
	f := finding.New(osUnsupported, p.Ref(), []string{p.Name}, fmt.Sprintf("Pool %s runs %s, whose node images AKS has removed", p.Name, r.Retirement.Title))
	f.Note("They were removed on %s. The pool cannot get a surge node, reimage one or scale.", r.Retirement.ImagesRemoved)
	f.Advise("%s", r.Retirement.Fix)
	return f
}

func skuFix(in *checks.Input, c lifecycle.SKUCeiling) finding.Step {
	if strings.HasPrefix(c.SKU.Instead, "Windows") {
		return finding.Step{Text: fmt.Sprintf("A Windows pool cannot change its OS SKU. Add a pool with %s, rebuild the container images for it, "+
			"move the workloads there, and then delete pool %s.", c.SKU.Instead, c.Pool.Name)}
	}
	step := finding.Step{Text: fmt.Sprintf("First change the OS SKU to %s, which follows the Kubernetes version. That can drain and reimage the pool's nodes.", c.SKU.Instead)}
	if c.Pool.Azure != nil {
		return in.Commands.Step(step.Text, edit.SetOSSKU(c.Pool.Name, c.OSSKU, c.SKU.Instead))
	}
	return step
}

// poolImage is a pool's oldest node image.
type poolImage struct {
	pool  *model.Pool
	name  string
	built support.Day
}

func oldestImages(hosts []lifecycle.Host) []poolImage {
	var all []poolImage
	for _, h := range hosts {
		image := poolImage{h.Pool, h.Image, model.ImageDay(h.Image)}
		switch last := len(all) - 1; {
		case !image.built.Known():
		case last < 0 || all[last].pool != h.Pool:
			all = append(all, image)
		case image.built.Start().Before(all[last].built.Start()):
			all[last] = image
		}
	}
	return all
}

func imageFindings(in *checks.Input, hosts []lifecycle.Host, removed []lifecycle.RemovedImage) []*finding.Finding {
	var findings []*finding.Finding
	for _, image := range oldestImages(hosts) {
		p := image.pool
		days := -image.built.DaysFrom(in.Today())
		awaitsTurn := in.Target.VersionUnderWay() && p.Oldest.Behind(in.Target.Version)
		if days <= maxImageDays || p.Upgrading() || awaitsTurn {
			continue
		}
		f := finding.New(nodeImageOld, p.Ref(), []string{p.Name}, fmt.Sprintf("Pool %s has a node image from %s", p.Name, image.built))
		f.Note("%s is %d days old, and lacks the fixes since then. AKS supports a node image for %d days.", image.name, days, maxImageDays)
		if r := removedFrom(removed, p); r != nil {
			f.Advise("AKS has no newer image of %s. %s", r.Retirement.Title, r.Retirement.Fix)
		} else {
			f.Offer(imageFix(in, p))
		}
		findings = append(findings, f)
	}
	return findings
}

func imageFix(in *checks.Input, p *model.Pool) finding.Step {
	switch {
	case len(p.Nodes) > 0 && p.Nodes[0].Labels.Has("karpenter.sh/nodepool"):
		return finding.Step{Text: "Node auto-provisioning replaces such nodes by itself. Check what delays that: the NodePool's disruption budgets, or a maintenance window."}
	case lifecycle.Support(in.Model, p.Goal).State == support.Ended:
		return finding.Step{Text: "Upgrade to a supported version, which brings a new node image. AKS may have no new image for this one."}
	}
	step := finding.Step{Text: "Upgrade the node image. That drains and reimages every node of the pool, so fix any blocker first."}
	if p.Azure != nil {
		step.Command = in.Commands.Az("upgrade", p.Name, "--node-image-only")
	}
	return step
}
