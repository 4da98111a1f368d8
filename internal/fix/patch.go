package fix

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/edit"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// patchJSON is one object's edits as kubectl patch takes them.
func patchJSON(edits []edit.Edit) string {
	var body tree
	setFields(&body, edits)
	return body.json()
}

func setFields(body *tree, edits []edit.Edit) {
	for _, e := range edits {
		body.set(string(e.Field), e.To.JSON())
	}
}

func (t *tree) json() string {
	if t.children == nil {
		return t.value
	}
	var fields []string
	for _, c := range t.children {
		fields = append(fields, edit.String(c.name).JSON()+":"+c.json())
	}
	return "{" + strings.Join(fields, ",") + "}"
}

// patch is the edits of Kubernetes objects as strategic merge patches. A new object is written whole.
func (c Commands) patch(edits []edit.Edit, objects Objects) string {
	var documents []string
	for _, group := range edit.ByTarget(edits) {
		if group[0].OfKubernetes() {
			documents = append(documents, c.document(group, objects))
		}
	}
	if slices.Contains(documents, "") {
		return ""
	}
	return strings.Join(documents, "---\n")
}

func (c Commands) document(edits []edit.Edit, objects Objects) string {
	first := edits[0]
	body := identity(first.Target)
	if first.Field == edit.Object {
		setClass(body, first)
		return "# A new object: in Kustomize it goes under resources, not patches.\n" + c.Written.asYAML(body.json())
	}
	// A patch replaces a budget's whole selector, so without its labels it would select other pods.
	narrows := slices.ContainsFunc(edits, func(e edit.Edit) bool { return e.Field == edit.MatchExpressions })
	if narrows {
		for key, value := range objects.SelectedLabels(first.Target).All() {
			body.at("spec.selector.matchLabels").child(key).value = edit.String(value).JSON()
		}
	}
	setFields(body, edits)
	return c.Written.asYAML(body.json())
}

func identity(object state.Ref) *tree {
	body := &tree{}
	body.set("apiVersion", edit.String(apiVersion(object.Kind)).JSON())
	body.set("kind", edit.String(object.Kind).JSON())
	body.set("metadata.name", edit.String(object.Name).JSON())
	if object.Namespace != "" {
		body.set("metadata.namespace", edit.String(object.Namespace).JSON())
	}
	return body
}

// apiVersion is the one that manifests mostly have.
func apiVersion(kind string) string {
	switch group := state.KindNamed(kind).Group; {
	case kind == state.KindAutoscaler:
		return "autoscaling/v2"
	case group == "":
		return "v1"
	default:
		return group + "/v1"
	}
}

func setClass(body *tree, e edit.Edit) {
	if e.Target.Kind != state.KindPriorityClass {
		return
	}
	class := e.To.Class()
	body.set("value", strconv.Itoa(int(class.Value)))
	if class.PreemptionPolicy != "" {
		body.set("preemptionPolicy", edit.String(string(class.PreemptionPolicy)).JSON())
	}
}

// WrittenPatches remembers patches' YAML by their JSON, since writing it is most of what judging an app again costs. It forgets them all when full.
type WrittenPatches map[string]string

const mostWrittenPatches = 8192

func (written WrittenPatches) asYAML(object string) string {
	if written == nil {
		return asYAML(object)
	}
	if text, known := written[object]; known {
		return text
	}
	if len(written) >= mostWrittenPatches {
		clear(written)
	}
	written[object] = asYAML(object)
	return written[object]
}

// asYAML gives each top-level field of a JSON object one line. It is empty for text that YAML cannot hold.
func asYAML(object string) string {
	var parsed yaml.Node
	if err := yaml.Unmarshal([]byte(object), &parsed); err != nil {
		return ""
	}
	root := parsed.Content[0]
	root.Style = 0
	dropQuotes(root)
	written, err := yaml.Marshal(root)
	if err != nil {
		return ""
	}
	return string(written)
}

// dropQuotes keeps those of a string that would otherwise be read as something else, such as "on" or "1".
func dropQuotes(n *yaml.Node) {
	switch {
	case n.Tag != "!!str" || !shellSafe.MatchString(n.Value):
	case isWord(n.Value):
		n.Style = 0 // Encode would do the same, but builds an encoder and a parser for it.
	default:
		_ = n.Encode(n.Value) // A string cannot fail.
	}
	for _, child := range n.Content {
		dropQuotes(child)
	}
}

// isWord is false for what may be a number, a truth value or null.
func isWord(text string) bool {
	reserved := []string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
	return text != "" && unicode.IsLetter(rune(text[0])) && !slices.Contains(reserved, strings.ToLower(text))
}
