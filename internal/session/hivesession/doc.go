// Package hivesession runs HiveQL: it ties the binder to the catalog, to the files of tables and to the engine, and
// keeps a shell's variables.
//
// A Session runs one statement at a time, which holds the locks. Whatever writes a table's rows stages them in a
// change, and that publishes the files and their records as one.
//
//	The shell      session, commands, variables, properties, defaults, resources, results, complete, jdbc, served
//	Statements     statement, metadata, warehouse, surroundings, explain, locks, foreign, cluster, test_mode, rehearsal
//	Writes         change, write, insert, dynamic, sparse_part, load, update, originals, truncate, export
//	Definitions    databases, tables, temporary, views, partitions, msck, alter, rename, constraints, indexes
//	Statistics     statistics, gather, analyze
//	SHOW, DESCRIBE show*, describe*, sheet, functions
package hivesession
