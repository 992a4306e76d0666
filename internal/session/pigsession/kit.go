package pigsession

import (
	"github.com/sengi-project/sengi/internal/function/scriptfn"
	"github.com/sengi-project/sengi/internal/session"
)

// KitName is that of the session.Kit that takes Python and JavaScript functions to a cluster's tasks.
const KitName = "pig"

func (r Runner) kit() session.Kit {
	return session.Kit{Name: KitName, Pack: r.scripts.Pack, Unpack: Unpack, Functions: r.scripts.Functions()}
}

// Unpack is the kit's session.Unpacker.
func Unpack(at session.TaskSite, packed []byte) (*session.Unpacked, error) {
	// What a function prints must stay out of the task's frames.
	at.Host.Stdout = at.Host.Stderr
	pool := scriptfn.NewPool(at.Host, func() (string, error) { return at.Scratch, nil })
	pool.Begin(at.Context)
	return &session.Unpacked{Functions: pool.Functions(), Close: func() ([]byte, error) {
		pool.Reset()
		return nil, nil
	}}, pool.Unpack(packed)
}
