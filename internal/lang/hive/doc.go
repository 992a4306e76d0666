// Package hive binds HiveQL to logical plans, with the meaning that Hive 2.3 or 3.1 gives it. It changes nothing:
// package hivesession runs what it binds. Below it, syntax parses the text, types holds the type rules, serde says
// what a table's files mean, and release lists what differs between the two versions.
//
// An Environment has a method for each kind of statement. Each starts a binder, which fails by a panic that the method catches.
//
//	Entry points   binder, statement, fetch, foreign, dataflow
//	Queries        query, from, join, subquery, set_operation, with, values, shuffle, interleave, transform, strict
//	Names          scope, names, cast_names
//	Groups         aggregate, grouping_sets*, least_struct, window, partitioned_call
//	Expressions    expression, operator, membership, convert, time, nested, volatile
//	Functions      call, builtin*, table_function, macro, compute_stats
//	Reading        scan, partition, evolution, sample, virtual, view, view_text, test_mode
//	Writing        insert, load, update, rewrite, buckets, skew, merge_files, copy_files
//	Definitions    create, alter, constraint, transactional, analyze
package hive
