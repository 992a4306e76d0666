package avrorpc

import (
	"cmp"
	"context"
	"crypto/md5"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/sengi-project/sengi/internal/tool/flume/component"
)

// Sinks lists the avro sink.
func Sinks() []component.Kind[component.Sink] {
	return []component.Kind[component.Sink]{{Names: []string{"avro", "org.apache.flume.sink.AvroSink"}, New: func(c *component.Config) component.Sink {
		return newClient(c, c.Address(c.Required("hostname"), "port"))
	}}}
}

// client connects when it has something to send.
type client struct {
	*component.Config
	address                              string
	compressed                           bool
	batchSize                            int
	connectTimeout, requestTimeout, life time.Duration

	wire      *wire
	connected time.Time
	serial    uint32
	request   []byte
}

func newClient(c *component.Config, address string) *client {
	c.RefuseTLS()
	c.Changes("hostname", "send events to the Avro source", address)
	c.Tuning("maxIoWorkers")
	const usualTimeout = 20 * time.Second
	return &client{
		Config: c, address: address, compressed: isCompressed(c), batchSize: c.Int("batch-size", 100, 1), life: c.Duration("reset-connection-interval", 0, time.Second),
		connectTimeout: cmp.Or(c.Duration("connect-timeout", 0, time.Millisecond), usualTimeout), requestTimeout: cmp.Or(c.Duration("request-timeout", 0, time.Millisecond), usualTimeout),
	}
}

func (c *client) Demand() component.Demand                      { return component.Demand{Size: c.batchSize} }
func (c *client) Open(context.Context, component.Channel) error { return nil }

func (c *client) Close() error {
	w := c.wire
	if c.wire = nil; w == nil {
		return nil
	}
	c.Counters.Add("ConnectionClosedCount", 1)
	if err := w.conn.Close(); !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}

func (c *client) Write(ctx context.Context, batch *component.Batch) error {
	if err := c.call(ctx, batch.Events); err != nil {
		return errors.Join(fmt.Errorf("cannot send events to %s: %w", c.address, err), c.Close())
	}
	if c.life > 0 && time.Since(c.connected) >= c.life {
		c.Log.Error(c.Close())
	}
	return nil
}

func (c *client) call(ctx context.Context, events []component.Event) error {
	greets := c.wire == nil
	if c.request = begin(c.request); greets {
		conn, err := (&net.Dialer{Timeout: c.connectTimeout}).DialContext(ctx, "tcp", c.address)
		if err != nil {
			c.Counters.Add("ConnectionFailedCount", 1)
			return err
		}
		c.wire, c.connected = newWire(conn, c.compressed), time.Now()
		c.Counters.Add("ConnectionCreatedCount", 1)
		// The handshake: this end's hash and protocol, a guess at the other's hash, and no metadata.
		hash := md5.Sum([]byte(protocol))
		c.request = component.AppendBytes(binary.AppendVarint(append(c.request, hash[:]...), 1), protocol)
		c.request = append(append(c.request, hash[:]...), 0)
	}
	c.request = binary.AppendVarint(component.AppendBytes(append(c.request, 0), "appendBatch"), int64(len(events)))
	for i := range events {
		c.request = events[i].AppendAvro(c.request)
	}
	conn := c.wire.conn
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	c.serial++
	if err := cmp.Or(conn.SetDeadline(time.Now().Add(c.requestTimeout)), c.wire.write(c.serial, append(c.request, 0))); err != nil {
		return err
	}
	serial, reply, err := c.wire.read()
	if err == nil && serial != c.serial {
		err = errors.New("the answer is to another request")
	}
	return cmp.Or(err, readReply(reply, greets))
}

func readReply(reply []byte, greets bool) error {
	d := component.Decoder{Rest: reply}
	if greets {
		if d.Long() == matchNone {
			return errors.New("the server does not know Flume's protocol")
		}
		optional(&d, func() { d.Bytes() })
		optional(&d, func() { d.Fixed(hashBytes) })
		optional(&d, func() { skipMetadata(&d) })
	}
	skipMetadata(&d)
	failed, status := d.Fixed(1), d.Long()
	switch {
	case d.Err != nil:
		return errors.New("the answer is not Flume's")
	case failed[0] != 0:
		return fmt.Errorf("the server failed: %.200q", d.Bytes())
	case status != statusOK:
		return errors.New("the server refused them, as it does when its channel is full or too small for a batch")
	}
	return nil
}
