// Package fix writes the commands that findings print, each with its undo, and the wording that they share.
package fix

import (
	"regexp"
	"slices"
	"strings"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// Commands writes commands that reach the cluster which was judged.
type Commands struct {
	KubeContext string
	Platform    state.Platform
	// Cluster is nil when Azure has not named it.
	Cluster *state.AzureCluster
	// AgentPools are the pools that Azure lists. No other pool gets a command.
	AgentPools []state.AzurePool
	AzureTool  state.AzureTool
	// DefaultPools are those that may be Terraform's default_node_pool.
	DefaultPools []string
	// Written may be nil.
	Written WrittenPatches
}

var shellSafe = regexp.MustCompile(`^[\w./:=,@%+-]+$`)

// Shell joins words into a command for a POSIX shell, quoting those that need it.
func Shell(words ...string) string {
	quoted := slices.Clone(words)
	for i, word := range words {
		if !shellSafe.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// Kubectl is a kubectl command, in a namespace unless that is empty.
func (c Commands) Kubectl(namespace string, args ...string) string {
	words := []string{"kubectl"}
	if c.KubeContext != "" {
		words = append(words, "--context", c.KubeContext)
	}
	if namespace != "" {
		words = append(words, "-n", namespace)
	}
	return Shell(append(words, args...)...)
}

// On is a kubectl command on one object.
func (c Commands) On(verb string, object state.Ref, args ...string) string {
	words := append(strings.Fields(verb), typeAndName(object))
	return c.Kubectl(object.Namespace, append(words, args...)...)
}

func typeAndName(object state.Ref) string {
	kind := strings.ToLower(object.Kind)
	switch object.Kind {
	case state.KindBudget:
		kind = "pdb"
	case state.KindAutoscaler:
		kind = "hpa"
	}
	return kind + "/" + object.Name
}

// Az is an Azure CLI command on the cluster, or on one of its pools.
// It is empty when the cluster is not known, or the command would not work there.
func (c Commands) Az(verb, pool string, args ...string) string {
	if c.Cluster == nil || c.Cluster.ID.Group() == "" || !c.works(verb, pool, args) {
		return ""
	}
	id := c.Cluster.ID
	group := "aks"
	if c.Cluster.Platform == state.PlatformArc {
		group = "aksarc"
	}
	if pool == "" {
		return AzIn(id, group+" "+verb, append([]string{"--name", id.Name()}, args...)...)
	}
	return AzIn(id, group+" nodepool "+verb, append([]string{"--cluster-name", id.Name(), "--name", pool}, args...)...)
}

// AzIn is an Azure CLI command in the subscription and resource group of a resource.
func AzIn(id state.ResourceID, command string, args ...string) string {
	scope := []string{"--subscription", id.Subscription().Name(), "--resource-group", id.Group().Name()}
	return Shell(slices.Concat([]string{"az"}, strings.Fields(command), scope, args)...)
}

// AzInRegion is an Azure CLI command in the subscription of a resource, and a region.
func AzInRegion(id state.ResourceID, location, command string, args ...string) string {
	scope := []string{"--subscription", id.Subscription().Name(), "--location", location}
	return Shell(slices.Concat([]string{"az"}, strings.Fields(command), scope, args)...)
}
