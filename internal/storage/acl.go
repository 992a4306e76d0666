package storage

import (
	"cmp"
	"io/fs"
	"slices"

	"github.com/sengi-project/sengi/internal/diag"
)

// ACLKind says whom an entry concerns.
type ACLKind string

// The kinds, in the order of their entries.
const (
	ACLUser  ACLKind = "user"
	ACLGroup ACLKind = "group"
	ACLMask  ACLKind = "mask"
	ACLOther ACLKind = "other"
)

// ACLKinds lists the kinds in order.
func ACLKinds() []ACLKind { return []ACLKind{ACLUser, ACLGroup, ACLMask, ACLOther} }

// ACLEntry is one line of an access control list. Its JSON form is stored.
type ACLEntry struct {
	// Default marks an entry that a folder hands on to what is created in it.
	Default bool `json:",omitempty"`
	Kind    ACLKind
	Name    string `json:",omitempty"`
	// Allows holds three bits: read, write and execute.
	Allows fs.FileMode
}

func (e ACLEntry) String() string {
	text := string(e.Kind) + ":" + e.Name + ":" + e.Allows.String()[7:]
	if e.Default {
		return "default:" + text
	}
	return text
}

// compare ignores what the entries allow.
func (e ACLEntry) compare(other ACLEntry) int {
	rank := func(e ACLEntry) int {
		if e.Default {
			return len(ACLKinds()) + slices.Index(ACLKinds(), e.Kind)
		}
		return slices.Index(ACLKinds(), e.Kind)
	}
	return cmp.Or(rank(e)-rank(other), cmp.Compare(e.Name, other.Name))
}

// ACL is a list of entries. The rules for changing one are those of HDFS's AclTransformation.
type ACL []ACLEntry

// maxACLEntries holds for the access entries and for the default ones.
const maxACLEntries = 32

func (acl ACL) find(key ACLEntry) int {
	return slices.IndexFunc(acl, func(e ACLEntry) bool { return e.compare(key) == 0 })
}

func (acl ACL) without(drop func(ACLEntry) bool) ACL {
	return slices.DeleteFunc(slices.Clone(acl), drop)
}

// Scope gives the default entries, or the others.
func (acl ACL) Scope(isDefault bool) ACL {
	return acl.without(func(e ACLEntry) bool { return e.Default != isDefault })
}

// Effective is what an entry allows once its scope's mask applies.
func (acl ACL) Effective(e ACLEntry) fs.FileMode {
	if mask := acl.find(ACLEntry{Default: e.Default, Kind: ACLMask}); mask >= 0 && (e.Name != "" || e.Kind == ACLGroup) {
		return e.Allows & acl[mask].Allows
	}
	return e.Allows
}

// groupClass is the kind of entry that a mode's middle bits stand for.
func (acl ACL) groupClass() ACLKind {
	if slices.ContainsFunc(acl, func(e ACLEntry) bool { return !e.Default && e.Kind == ACLMask }) {
		return ACLMask
	}
	return ACLGroup
}

// modeShift says where in a mode an entry's bits are, or gives -1.
func (acl ACL) modeShift(e ACLEntry) int {
	if place := slices.Index([]ACLKind{ACLOther, acl.groupClass(), ACLUser}, e.Kind); place >= 0 && !e.Default && e.Name == "" {
		return 3 * place
	}
	return -1
}

// FullACL is the list as getfacl shows it. The mode decides the entries that it covers, so chmod moves the mask.
func (a Attributes) FullACL() ACL {
	acl := slices.Clone(a.ACL)
	if len(acl) == 0 {
		acl = ACL{{Kind: ACLUser}, {Kind: ACLGroup}, {Kind: ACLOther}}
	}
	for i, e := range acl {
		if shift := acl.modeShift(e); shift >= 0 {
			acl[i].Allows = a.Mode >> shift & 7
		}
	}
	return acl
}

// SetFullACL is the inverse of FullACL.
func (a *Attributes) SetFullACL(acl ACL) {
	a.Mode &^= fs.ModePerm
	for _, e := range acl {
		if shift := acl.modeShift(e); shift >= 0 {
			a.Mode |= e.Allows << shift
		}
	}
	if a.ACL = acl; len(acl) == 3 {
		a.ACL = nil
	}
}

// inherited gives what is created under a folder with these default entries. As in Hadoop 3, no umask applies.
func (acl ACL) inherited(isDir bool) (child Attributes) {
	access := slices.Clone(acl)
	for i := range access {
		access[i].Default = false
	}
	if isDir {
		child.SetFullACL(append(access, acl...))
	} else {
		child.SetFullACL(access)
		child.Mode &= 0o666
	}
	return child
}

// Base keeps the entries for the owner, the group and others.
func (acl ACL) Base() ACL {
	return acl.without(func(e ACLEntry) bool { return e.Default || e.Name != "" || e.Kind == ACLMask })
}

// Merge adds entries, or replaces those for the same party.
func (acl ACL) Merge(spec ACL) (ACL, error) {
	return append(acl.without(func(e ACLEntry) bool { return spec.find(e) >= 0 }), spec...).complete(spec)
}

// Replace swaps each scope that spec mentions for spec's entries.
func (acl ACL) Replace(spec ACL) (ACL, error) {
	return append(acl.without(func(e ACLEntry) bool { return len(spec.Scope(e.Default)) > 0 }), spec...).complete(spec)
}

// Remove drops the entries for the parties that spec names.
func (acl ACL) Remove(spec ACL) (ACL, error) {
	return acl.without(func(e ACLEntry) bool { return spec.find(e) >= 0 }).complete(spec.without(func(e ACLEntry) bool { return acl.find(e) < 0 }))
}

// complete adds the entries that follow from the rest, given which have just changed, and checks the result.
func (acl ACL) complete(changed ACL) (ACL, error) {
	if len(acl.Scope(true)) > 0 {
		for _, e := range acl.Base() {
			if e.Default = true; acl.find(e) < 0 {
				acl = append(acl, e)
			}
		}
	}
	for _, isDefault := range []bool{false, true} {
		mask, needed := ACLEntry{Default: isDefault, Kind: ACLMask}, false
		for _, e := range acl.Scope(isDefault) {
			if needed = needed || e.Name != ""; e.Name != "" || e.Kind == ACLGroup {
				mask.Allows |= e.Allows
			}
		}
		switch at, given := acl.find(mask), changed.find(mask) >= 0; {
		case at < 0 && needed && given:
			return nil, invalidACL("mask is required and cannot be deleted.")
		case at < 0 && needed:
			acl = append(acl, mask)
		case at >= 0 && !given && len(changed.Scope(isDefault)) > 0:
			acl[at] = mask
		}
	}
	slices.SortFunc(acl, ACLEntry.compare)
	return acl, acl.check()
}

func invalidACL(format string, args ...any) error {
	return diag.Errorf("Invalid ACL: "+format, args...)
}

func (acl ACL) check() error {
	for i, e := range acl {
		switch {
		case i > 0 && e.compare(acl[i-1]) == 0:
			return invalidACL("multiple entries with same scope, type and name.")
		case e.Name != "" && (e.Kind == ACLMask || e.Kind == ACLOther):
			return invalidACL("this entry type must not have a name: %s.", e)
		}
	}
	for i, scope := range []string{"access", "default"} {
		if count := len(acl.Scope(i == 1)); count > maxACLEntries {
			return invalidACL("ACL has %d %s entries, which exceeds maximum of %d.", count, scope, maxACLEntries)
		}
	}
	if len(acl.Base()) < 3 {
		return invalidACL("the user, group and other entries are required.")
	}
	return nil
}
