// Package image reports versions whose image Azure Local does not have ready, and the storage paths that hold images.
package image

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/checks"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/finding"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/fix"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/model"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/model/azure"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/semver"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// Name is the check's name.
const Name finding.Check = "image"

const (
	notReady             finding.Reason = "not_ready"
	noStoragePath        finding.Reason = "no_storage_path"
	storagePathUnhealthy finding.Reason = "storage_path_unhealthy"
)

// Check declares the check.
func Check() checks.Check {
	return checks.Check{
		Name:      Name,
		Platforms: []state.Platform{state.PlatformArc},
		Reasons: []finding.Definition{
			checks.Reason(notReady, finding.Blocker, "ImageNotReady"),
			checks.Reason(noStoragePath, finding.Blocker, "StoragePathUnusable"),
			checks.Reason(storagePathUnhealthy, finding.Warning, "StoragePathUnusable"),
		},
		Feeds: checks.Feeds{Conditional: []state.Feed{state.FeedImages, state.FeedStoragePaths, state.FeedUpgrades}},
		Run:   run,
	}
}

func run(in *checks.Input) *checks.Outcome {
	out := in.Begin()
	arcCluster := in.Platform == state.PlatformArc && in.State.Azure.Cluster != nil
	if !in.Requested(state.FeedImages) && !in.Requested(state.FeedStoragePaths) && !arcCluster {
		return out.Skip("no Azure Local custom location is configured")
	}
	out.NeedIfRequested(state.FeedStoragePaths)
	if !in.Requested(state.FeedStoragePaths) {
		out.Caveat(fix.MissingData(state.FeedStoragePaths))
	}
	out.Add(storageFindings(in)...)
	if !out.Need(state.FeedImages) || in.State.Azure.Catalogue == nil {
		return out
	}
	switch release := targetRelease(in); {
	case release != nil:
		checkRelease(in, out, release)
	case in.Target.Origin == model.OriginFlag && !in.Current.Known():
		target := in.Target.String()
		f := finding.New(notReady, state.Ref{Kind: "Image", Name: target}, nil, "The custom location has no image for "+target)
		f.Advise("Choose a version that `%s` lists.", getVersions(in))
		out.Add(f)
	case in.Target.Origin == model.OriginCurrent:
		out.Caveat("no newer version is offered")
	default:
		out.Unknown("the custom location lists no image for the target")
	}
	return out
}

// targetRelease is the newest release that matches the target, or nil.
func targetRelease(in *checks.Input) *state.Release {
	var newest *state.Release
	for _, release := range in.State.Azure.Catalogue.Releases {
		version := semver.Parse(release.Version)
		newer := newest == nil || semver.Parse(newest.Version).Behind(version)
		if newer && version.Matches(in.Target.Version) {
			newest = &release
		}
	}
	return newest
}

// system is an operating system that pools run. Its SKU is empty where Azure picks the default.
type system struct{ osType, osSKU string }

// systemsInUse always holds Linux, which the control plane runs; nil pools mean all.
func systemsInUse(in *checks.Input) map[system][]string {
	linux := system{osType: "linux"}
	inUse := map[system][]string{linux: nil}
	for _, p := range in.Pools {
		s := linux
		switch {
		case p.Azure != nil:
			s = system{strings.ToLower(cmp.Or(p.Azure.OSType, linux.osType)), strings.ToLower(p.Azure.OSSKU)}
		case len(p.Nodes) > 0:
			s = system{osType: cmp.Or(p.Nodes[0].OSType, linux.osType)}
		}
		if s != linux {
			inUse[s] = append(inUse[s], p.Name)
		}
	}
	return inUse
}

// imageFor picks the image that a system would boot. The default SKU is the first of these that is listed.
func imageFor(release *state.Release, s system) (state.Image, bool) {
	candidates := state.Filter(release.Images, func(i state.Image) bool { return strings.EqualFold(i.OSType, s.osType) })
	skus := []string{s.osSKU}
	if s.osSKU == "" {
		skus = []string{"CBLMariner", "AzureLinux", "Windows2022", "Windows2019"}
	}
	for _, sku := range skus {
		if i := slices.IndexFunc(candidates, func(i state.Image) bool { return strings.EqualFold(i.OSSKU, sku) }); i >= 0 {
			return candidates[i], true
		}
	}
	if s.osSKU == "" && len(candidates) > 0 {
		return candidates[0], true
	}
	return state.Image{}, false
}

func checkRelease(in *checks.Input, out *checks.Outcome, release *state.Release) {
	unready := map[state.Image][]string{}
	everyPool := map[state.Image]bool{}
	for s, pools := range systemsInUse(in) {
		image, listed := imageFor(release, s)
		switch {
		case !listed:
			out.Unknown(fmt.Sprintf("the custom location lists no image of %s for an operating system in use", release.Version))
		case !image.Ready:
			unready[image] = append(unready[image], pools...)
			everyPool[image] = everyPool[image] || pools == nil
		}
	}
	for image, pools := range unready {
		f := unreadyImage(in, release.Version, image)
		if !everyPool[image] {
			f.Pools = slices.Sorted(slices.Values(pools))
		}
		out.Add(f)
	}
}

func unreadyImage(in *checks.Input, version string, image state.Image) *finding.Finding {
	object := state.Ref{Kind: "Image", Name: version + "/" + image.OSType + "/" + image.OSSKU}
	f := finding.New(notReady, object, nil, fmt.Sprintf("The %s image of %s is not ready", strings.TrimSpace(image.OSType+" "+image.OSSKU), version))
	if image.Error != "" {
		f.Note("Azure says: %s", fix.Sentence(image.Error))
	}
	if suspect := suspectStorage(in); suspect != "" {
		f.Note("The likely cause: %s.", suspect)
		f.Advise("Fix the storage path first.")
	}
	f.Advise("It may still be downloading: watch `%s`. If it stays so, run the Support.AksArc checks on an Azure Local node.", getVersions(in))
	return f
}

func getVersions(in *checks.Input) string {
	return fix.Shell("az", "aksarc", "get-versions", "--custom-location", cmp.Or(string(azure.CustomLocation(in.Model)), "CUSTOM_LOCATION_ID"))
}
