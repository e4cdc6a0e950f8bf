package amend

import (
	"maps"
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Collection is a place in an object where several writers keep entries, each under a name.
type Collection struct {
	// Keys lead to a mapping such as the labels, or to a list of containers.
	Keys []string
	// Container, if set, names the one in that list whose variables are meant.
	Container string
}

// Entries returns what an object holds in the collection. The values are not copies.
func (c Collection) Entries(o object.Object) map[string]any {
	if c.Container == "" {
		return o.Map(c.Keys...)
	}
	variables := map[string]any{}
	for _, variable := range c.container(o).Maps("env") {
		variables[variable.String("name")] = map[string]any(variable)
	}
	return variables
}

func (c Collection) container(o object.Object) object.Object {
	for _, container := range o.Maps(c.Keys...) {
		if container.String("name") == c.Container {
			return container
		}
	}
	return nil
}

// missing returns the names that one object has in the collection, and another lacks.
func (c Collection) missing(has, lacks object.Object) []string {
	present := c.Entries(lacks)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.Entries(has))), func(name string) bool { return present[name] != nil })
}

// at returns the layout of an entry.
func (c Collection) at(root fields.Layout, name string) fields.Layout {
	if c.Container == "" {
		return root.Key(c.Keys...).Key(name)
	}
	container := root.Key(c.Keys...).List().Item(map[string]any{"name": c.Container})
	return container.Key("env").List().Item(map[string]any{"name": name})
}

// release takes an entry out of an object if only we own it. For a variable that is its value, whoever else has its name.
func (c Collection) release(o object.Object, at fields.Layout, name string) {
	ownsValue := at.Key("value").Owners.OnlyOurs() || at.Key("valueFrom").Owners.OnlyOurs()
	switch {
	case c.Entries(o)[name] == nil, !at.Owners.Itself().OnlyOurs() && !ownsValue:
	case c.Container == "":
		delete(o.Map(c.Keys...), name)
	default:
		container := c.container(o)
		container["env"] = slices.DeleteFunc(container.List("env"), func(item any) bool {
			variable, _ := item.(map[string]any)
			return variable["name"] == name
		})
	}
}

func (c Collection) path(name string) object.Path {
	path := object.Keys(c.Keys...)
	if c.Container != "" {
		path = path.Key(c.Container).Key("env")
	}
	return path.Key(name)
}
