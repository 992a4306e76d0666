package fsshell

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/storage"
)

// onePath checks the operands of the commands for ACLs and extended attributes. Only the latter end their messages with a stop.
func (c *call) onePath(args []string, stop string) error {
	switch {
	case len(args) == 0:
		return c.misuse("<path> is missing%s", stop)
	case len(args) > 1:
		return c.misuse("Too many arguments%s", stop)
	}
	return nil
}

func getACL(c *call, args []string) error {
	if err := c.onePath(args, ""); err != nil {
		return err
	}
	return c.forTrees(args, c.flags["R"], func(i item) error {
		attributes, err := c.Storage.Attributes(i.URI)
		if err != nil {
			return err
		}
		fmt.Fprintf(c.out, "# file: %s\n# owner: %s\n# group: %s\n", i.shown, attributes.Owner, attributes.Group)
		if attributes.Mode&fs.ModeSticky != 0 {
			fmt.Fprintf(c.out, "# flags: --%s\n", permissions(attributes.Mode)[8:])
		}
		acl := attributes.FullACL()
		for _, entry := range acl {
			if effective := acl.Effective(entry); effective != entry.Allows {
				fmt.Fprintf(c.out, "%s\t#effective:%s\n", entry, permissions(effective)[6:])
			} else {
				fmt.Fprintln(c.out, entry)
			}
		}
		fmt.Fprintln(c.out)
		return nil
	})
}

func setACL(c *call, args []string) (err error) {
	takesSpec := c.flags["m"] || c.flags["x"] || c.flags["-set"]
	actions := len(c.flags)
	if c.flags["R"] {
		actions--
	}
	var spec storage.ACL
	switch {
	case actions > 1:
		return c.misuse("Specified flags contains both remove and modify flags")
	case takesSpec && len(args) == 0:
		return c.misuse("Missing arguments: <acl_spec> <path>")
	case takesSpec && len(args) == 1:
		return c.misuse("Missing either <acl_spec> or <path>")
	case takesSpec:
		if spec, err = parseACL(args[0], !c.flags["x"]); err != nil {
			return c.misuse("%s", diag.From(err).Message)
		}
		args = args[1:]
	}
	if err := c.onePath(args, ""); err != nil {
		return err
	}
	if actions == 0 {
		return c.misuse("Expected one of -b, -k, -m, -x or --set options")
	}
	return c.forTrees(args, c.flags["R"], func(i item) error {
		if c.flags["R"] && !i.IsDir {
			return c.changeACL(i, spec.Scope(false))
		}
		return c.changeACL(i, spec)
	})
}

func (c *call) changeACL(i item, spec storage.ACL) error {
	attributes, err := c.Storage.Attributes(i.URI)
	if err != nil {
		return err
	}
	acl := attributes.FullACL()
	switch {
	case c.flags["b"]:
		acl = acl.Base()
	case c.flags["k"]:
		acl = acl.Scope(false)
	case c.flags["m"]:
		acl, err = acl.Merge(spec)
	case c.flags["x"]:
		acl, err = acl.Remove(spec)
	default:
		acl, err = acl.Replace(spec)
	}
	if err == nil && !i.IsDir && len(acl.Scope(true)) > 0 {
		err = diag.Errorf("Invalid ACL: only directories may have a default ACL. Path: %s", storage.PathOf(i.URI))
	}
	if err != nil {
		return diag.Errorf("%s Path: %s", diag.From(err).Message, storage.PathOf(i.URI))
	}
	attributes.SetFullACL(acl)
	return c.Storage.SetAttributes(i.URI, attributes)
}

// parseACL follows AclEntry.parseAclSpec.
func parseACL(text string, withPermissions bool) (spec storage.ACL, err error) {
	for written := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
		var entry storage.ACLEntry
		fields := strings.Split(strings.TrimRight(written, ":"), ":")
		if entry.Default = fields[0] == "default"; entry.Default {
			fields = fields[1:]
		}
		if len(fields) > 0 {
			if entry.Kind = storage.ACLKind(strings.ToLower(fields[0])); !slices.Contains(storage.ACLKinds(), entry.Kind) {
				return nil, diag.Errorf("Invalid type of acl in <aclSpec> :%s", written)
			}
		}
		if withPermissions && len(fields) > 2 {
			for entry.Allows < 8 && permissions(entry.Allows)[6:] != fields[2] {
				entry.Allows++
			}
			if entry.Allows == 8 {
				return nil, diag.Errorf("Invalid permission in <aclSpec> : %s", written)
			}
		}
		if withPermissions && len(fields) != 3 || !withPermissions && len(fields) > 2 || len(fields) == 0 {
			return nil, diag.Errorf("Invalid <aclSpec> : %s", written)
		}
		if len(fields) > 1 {
			entry.Name = fields[1]
		}
		spec = append(spec, entry)
	}
	if len(spec) == 0 {
		return nil, diag.Errorf("Missing <acl_spec> entry")
	}
	return spec, nil
}
