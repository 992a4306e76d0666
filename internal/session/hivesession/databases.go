package hivesession

import (
	"github.com/sengi-project/sengi/internal/catalog"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/lang/hive"
	"github.com/sengi-project/sengi/internal/lang/hive/syntax"
	"github.com/sengi-project/sengi/internal/storage"
)

func (s *statement) lockDatabase(name syntax.Name) error {
	return s.lock(&s.locks, "the database "+name.Text, storage.Exclusive)
}

func (s *statement) createDatabase(node *syntax.CreateDatabase) error {
	if err := s.checkName(node.Name, node.Name.Text); err != nil {
		return err
	}
	// Looking before locking keeps IF NOT EXISTS from waiting for the database's running jobs.
	existing, err := s.catalog.Database(s.ctx, node.Name.Text)
	if existing == nil && err == nil {
		if err = s.lockDatabase(node.Name); err == nil {
			existing, err = s.catalog.Database(s.ctx, node.Name.Text)
		}
	}
	if err != nil || existing != nil && node.IfNotExists {
		return err
	}
	if existing != nil {
		return s.failed(hive.TaskFailed, node.Name, diag.Errorf("the database %s already exists", existing.Name).WithHint("Write CREATE DATABASE IF NOT EXISTS."))
	}
	database := &catalog.Database{Name: node.Name.Text, Owner: s.Settings.User, Properties: withProperties(nil, node.Properties)}
	if node.Comment != nil {
		database.Comment = node.Comment.Value
	}
	if database.Location, err = s.location(node.Location, "", database.Name+".db"); err != nil {
		return err
	}
	if err := s.makeFolder(node.Location, database.Location); err != nil {
		return err
	}
	return s.catalog.CreateDatabase(s.ctx, database)
}

func (s *statement) updateDatabase(database *catalog.Database) error {
	if database.ClusterLocation != "" {
		s.noteCopy("the database " + database.Name)
	}
	return s.catalog.UpdateDatabase(s.ctx, database)
}

func (s *statement) dropDatabase(node *syntax.DropDatabase) error {
	if node.Name.Text == catalog.DefaultDatabase {
		return s.failed(hive.TaskFailed, node.Name, diag.Errorf("the database default cannot be dropped"))
	}
	if err := s.lockDatabase(node.Name); err != nil {
		return err
	}
	database, err := s.requireDatabase(node.Name)
	if node.IfExists && hasCode(err, hive.DatabaseNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	names, err := s.catalog.Tables(s.ctx, database.Name)
	if err != nil {
		return err
	}
	if len(names) > 0 && !node.Cascade {
		return s.failed(hive.TaskFailed, node.Name, diag.Errorf("the database %s still has tables, such as %s", database.Name, names[0]).
			WithHint("Drop them first, or write DROP DATABASE %s CASCADE.", database.Name))
	}
	if functions, err := s.catalog.Functions(s.ctx, database.Name); err != nil {
		return err
	} else if len(functions) > 0 && !node.Cascade {
		return s.failed(hive.TaskFailed, node.Name, diag.Errorf("the database %s still has functions", database.Name).
			WithHint("Drop them first, or write DROP DATABASE %s CASCADE.", database.Name))
	}
	// None is dropped if one belongs to a metastore and must stay.
	for i := 0; s.catalog.Cluster() != nil && i < len(names); i++ {
		table, err := s.catalog.PermanentTable(s.ctx, database.Name, names[i])
		if table != nil {
			_, err = s.own(node.Name, table)
		}
		if err != nil {
			return err
		}
	}
	if database.ClusterLocation != "" {
		s.noteCopy("the database " + database.Name)
	}
	for _, name := range names {
		table, err := s.catalog.Table(s.ctx, database.Name, name)
		// A temporary table may hide another.
		for err == nil && table != nil {
			if err = s.drop(node.Name, table, false); err == nil {
				table, err = s.catalog.Table(s.ctx, database.Name, name)
			}
		}
		if err != nil {
			return err
		}
	}
	// The folder stays if anything is left in it, such as an external table's data.
	_ = s.Storage.RemoveEmpty(database.Location)
	return s.catalog.DropDatabase(s.ctx, database.Name)
}

func (s *statement) use(node *syntax.Use) error {
	_, err := s.requireDatabase(node.Name)
	if err == nil {
		s.database = node.Name.Text
	}
	return err
}

func (s *statement) showDatabases(node *syntax.ShowDatabases) error {
	names, err := s.catalog.Databases(s.ctx)
	if err != nil {
		return err
	}
	return s.show("database_name", names, node.Pattern)
}
