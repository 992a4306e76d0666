package cluster

import (
	"io/fs"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/engine"
	"github.com/sengi-project/sengi/internal/expr"
	"github.com/sengi-project/sengi/internal/plan"
	"github.com/sengi-project/sengi/internal/storage"
)

// writesInTasks reports whether tasks can reach a sink's output. A plan that is only explained has no outputs.
func (c *coordinator) writesInTasks(n *plan.Write) bool {
	if c.explained != nil {
		return n.Table == nil
	}
	output, shared := c.Config.Outputs[n.Target].(SharedOutput)
	return shared && c.Runner.Check(c.ctx, []string{output.Location()}) == nil
}

// write has tasks write a sink's parts, or returns a sink for the coordinator to finish.
func (t *thread) write(n *plan.Write) (left *plan.Write, err error) {
	f, _, err := t.cutInput(n)
	if err != nil {
		return nil, err
	}
	write, inTasks := *n, t.writesInTasks(n)
	var folders []folderKeys
	if f.here == nil && (!inTasks || n.FolderKeys > 0 || !f.hasWholePortions()) {
		var fields []expr.Column
		f, fields = f.computing(&t.ids, n.Fields...)
		write.Fields = references(fields)
		d := &delivery{from: f, columns: joinColumns(fields), copyBytes: anySize}
		if inTasks {
			// Only the coordinator can name and stage a folder, so it must first hear which there are.
			d = t.regrouping(f, d.columns, share.continues)
			d.keys, d.route.ListsKeys = fields[len(fields)-n.FolderKeys:], n.FolderKeys > 0
		}
		if f, err = t.resultOf(d); err != nil {
			return nil, err
		}
		for _, report := range d.reports {
			folders = append(folders, report.Keys...)
		}
	}
	if write.Input = f.here; f.here != nil {
		return &write, nil
	}
	d := &delivery{from: f, write: &write, parts: make([][]partSpec, len(f.shares()))}
	if t.explained != nil {
		return nil, t.deliver(d)
	}
	entrusted, err := t.entrust(d, folders)
	if err == nil {
		err = t.deliver(d)
	}
	if err == nil {
		err = adopt(entrusted, d.reports)
	}
	return nil, diag.Locate(err, n.Position)
}

// entrust fills in the parts of each share, and returns them as their output gave them.
func (c *coordinator) entrust(d *delivery, folders []folderKeys) ([][]Entrusted, error) {
	output, shares := c.Config.Outputs[d.write.Target], d.from.shares()
	if d.write.FolderKeys == 0 {
		for portion := range d.from.portions {
			folders = append(folders, folderKeys{Portion: portion})
		}
	}
	entrusted, places, at := make([][]Entrusted, len(shares)), map[partPlace]int{}, 0
	for _, found := range folders {
		for found.Portion >= shares[at].First+shares[at].portions {
			at++
		}
		place := partPlace{portion: found.Portion}
		var err error
		if d.write.FolderKeys > 0 {
			if place.folder, err = output.(engine.FolderOutput).Folder(found.Keys); err != nil {
				return nil, err
			}
		}
		if _, known := places[place]; !known {
			part, spec := Entrusted{}, partSpec{Portion: place.portion, Folder: []byte(place.folder)}
			if d.write.FolderKeys == 0 || fs.ValidPath(place.folder) && place.folder != "." {
				if part, err = c.entrustPart(output.(SharedOutput), &spec); err != nil {
					return nil, err
				}
			}
			places[place], entrusted[at], d.parts[at] = len(d.parts[at]), append(entrusted[at], part), append(d.parts[at], spec)
		}
		spec := &d.parts[at][places[place]]
		spec.Keys = append(spec.Keys, found.Keys)
	}
	return entrusted, nil
}

func (c *coordinator) entrustPart(output SharedOutput, spec *partSpec) (Entrusted, error) {
	part, err := output.Entrust(string(spec.Folder), spec.Portion)
	if err == nil {
		err = c.Runner.Check(c.ctx, []string{part.Commit.Target()})
	}
	if spec.Name, spec.Codec = []byte(part.Name), part.Codec; err == nil {
		spec.Stage, err = part.Commit.Share()
	}
	if err == nil && losesText(spec.Stage) {
		err = diag.New(diag.Unsupported, "on a cluster, an output whose path is not UTF-8: %q", part.Commit.Target())
	}
	return part, err
}

// adopt makes the files of one attempt at each task count.
func adopt(entrusted [][]Entrusted, reports []*sinkReport) error {
	for i, report := range reports {
		for k, written := range report.Parts {
			part := entrusted[i][k]
			if part.SkipEmpty && written.Rows == 0 {
				continue
			}
			if err := part.Commit.Adopt([]storage.Part{{Name: part.Name, Token: written.Token}}); err != nil {
				return err
			}
			if part.Count != nil {
				part.Count(written.Rows, written.LineBytes, written.FileBytes)
			}
		}
	}
	return nil
}
