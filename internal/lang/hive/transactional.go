package hive

import (
	"maps"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/lang/hive/release"
	"github.com/sengi-project/sengi/internal/lang/hive/serde"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
)

// TransactionManager is the property that names the class behind Hive's locks.
const TransactionManager = "hive.txn.manager"

// HasTransactionManager reports whether a script has asked for the one that ACID tables need.
func HasTransactionManager(settings serde.Settings) bool {
	return strings.HasSuffix(settings.Property(TransactionManager), ".DbTxnManager")
}

// chooseTransactions follows SemanticAnalyzer.addDefaultProperties and TransactionalValidationListener for a new table.
func (b *binder) chooseTransactions(node *syntax.CreateTable, table *catalog.Table) {
	const flag, kind = "transactional", "transactional_properties"
	properties, sorted := table.Properties, node.Buckets != nil && len(node.Buckets.SortedBy) > 0
	for key, value := range maps.Clone(properties) {
		if lower := strings.ToLower(key); lower == flag || lower == kind {
			delete(properties, key)
			properties[lower] = strings.ToLower(value)
		}
	}
	if _, given := properties[flag]; !given && table.Kind == catalog.Managed && !table.Temporary {
		wanted := b.flag("hive.create.as.acid") || b.flag("metastore.create.as.acid")
		if wanted && b.flag("hive.support.concurrency") && HasTransactionManager(b.Settings) && strings.HasSuffix(table.Storage.InputFormat, ".OrcInputFormat") && !sorted {
			properties[flag] = "true"
		} else if b.flag("hive.create.as.insert.only") {
			properties[flag], properties[kind] = "true", "insert_only"
		}
	}
	switch value, given := properties[flag]; {
	case !given || value == "false":
		delete(properties, flag)
	case value != "true":
		b.fail(TaskFailed, node.Name, "the property %s is true or false, and not %q", flag, value)
	case !slices.Contains([]string{"", "default", "insert_only", "legacy"}, properties[kind]):
		b.fail(TaskFailed, node.Name, "the property %s is default or insert_only, and not %q", kind, properties[kind])
	case sorted && properties[kind] != "insert_only" && b.has(release.TransactionKind):
		b.fail(TaskFailed, node.Buckets, "a transactional table cannot have SORTED BY")
	case properties[kind] == "" && b.has(release.TransactionKind):
		properties[kind] = "default"
	}
}
