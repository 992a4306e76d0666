package hbase

import (
	"context"

	"github.com/sengi-project/sengi/internal/store/hbase"
)

// readOnly answers every change with its refusal.
type readOnly struct {
	hbase.Client
	refusal error
}

// MayWrite lets a job fail before it has done any work.
func (r readOnly) MayWrite() error { return r.refusal }

func (r readOnly) Mutate(context.Context, hbase.TableName, ...hbase.Mutation) ([]hbase.Row, error) {
	return nil, r.refusal
}

func (r readOnly) MutateRow(context.Context, hbase.TableName, *hbase.Condition, ...hbase.Mutation) (bool, hbase.Row, error) {
	return false, hbase.Row{}, r.refusal
}

func (r readOnly) CreateNamespace(context.Context, hbase.Namespace) error        { return r.refusal }
func (r readOnly) ModifyNamespace(context.Context, hbase.Namespace) error        { return r.refusal }
func (r readOnly) DeleteNamespace(context.Context, string) error                 { return r.refusal }
func (r readOnly) CreateTable(context.Context, hbase.Table, [][]byte) error      { return r.refusal }
func (r readOnly) ModifyTable(context.Context, hbase.Table) error                { return r.refusal }
func (r readOnly) EnableTable(context.Context, hbase.TableName) error            { return r.refusal }
func (r readOnly) DisableTable(context.Context, hbase.TableName) error           { return r.refusal }
func (r readOnly) DeleteTable(context.Context, hbase.TableName) error            { return r.refusal }
func (r readOnly) TruncateTable(context.Context, hbase.TableName, bool) error    { return r.refusal }
func (r readOnly) Compact(context.Context, hbase.TableName, bool) error          { return r.refusal }
func (r readOnly) CreateSnapshot(context.Context, string, hbase.TableName) error { return r.refusal }
func (r readOnly) DeleteSnapshot(context.Context, string) error                  { return r.refusal }
func (r readOnly) CloneSnapshot(context.Context, string, hbase.TableName) error  { return r.refusal }
func (r readOnly) RestoreSnapshot(context.Context, string) error                 { return r.refusal }
