// Package kafka has Flume's Kafka source, sink and channel.
package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/tool/flume/component"
)

// A write and a commit give up after these times, so that a broker that is away shows in the log.
const patience, commitPatience = 30 * time.Second, 5 * time.Second

// connection reads what a producer and a consumer share. Side is "producer" or "consumer".
func connection(c *component.Config, side string) []kgo.Opt {
	for _, setting := range c.Under("kafka." + side) {
		key := "kafka." + side + "." + setting.Key
		switch setting.Key {
		case "security.protocol":
			if !strings.EqualFold(setting.Value, "PLAINTEXT") {
				c.Refuse(key, "Kafka over TLS or SASL", "Use a PLAINTEXT listener.")
			}
		case "partitioner.class", "interceptor.classes", "key.serializer", "value.serializer", "key.deserializer", "value.deserializer":
			if !strings.HasPrefix(setting.Value, "org.apache.kafka.common.serialization.") {
				c.Refuse(key, "a Java plugin", "Remove it.")
			}
		}
	}
	brokers := strings.FieldsFunc(c.Required("kafka.bootstrap.servers", "brokerList"), isSeparator)
	if side == "producer" {
		c.Changes("kafka.bootstrap.servers", "write to Kafka", brokers...)
	} else {
		// Production's agents would never see the events that this one took.
		c.Changes("kafka.bootstrap.servers", "move a consumer group's offsets in Kafka", brokers...)
	}
	return []kgo.Opt{kgo.SeedBrokers(brokers...), kgo.ClientID(c.String("kafka."+side+".client.id", "flume")), kgo.AllowAutoTopicCreation(), kgo.WithLogger(logger{c.Log})}
}

func isSeparator(r rune) bool { return r == ',' || r == ' ' }

// logger passes on the client's warnings, such as that a broker is away.
type logger struct{ log component.Log }

func (logger) Level() kgo.LogLevel { return kgo.LogLevelWarn }

func (l logger) Log(_ kgo.LogLevel, message string, pairs ...any) {
	l.log.Warn("%s %v", message, pairs)
}

// producer writes events.
type producer struct {
	options     []kgo.Opt
	wholeEvents bool
	// partition is negative if the key decides.
	partition       int
	partitionHeader string
	client          *kgo.Client
}

func newProducer(c *component.Config, usualAcks string, wholeEvents bool) *producer {
	p := &producer{wholeEvents: wholeEvents, partition: c.Int("defaultPartitionId", -1, 0), partitionHeader: c.String("partitionIdHeader", "")}
	compression := map[string]kgo.CompressionCodec{
		"none": kgo.NoCompression(), "gzip": kgo.GzipCompression(), "snappy": kgo.SnappyCompression(), "lz4": kgo.Lz4Compression(), "zstd": kgo.ZstdCompression(),
	}[c.Choice("kafka.producer.compression.type", "none", "gzip", "snappy", "lz4", "zstd")]
	p.options = append(connection(c, "producer"), kgo.RecordPartitioner(partitioner{}), kgo.ProducerBatchCompression(compression), kgo.ProducerLinger(0),
		kgo.DisableIdempotentWrite(), kgo.ProducerBatchMaxBytes(int32(min(c.Int("kafka.producer.max.request.size", 1<<20, 512), component.MaxEventBytes))))
	switch acks, _ := c.Lookup("kafka.producer.acks", "requiredAcks"); cmp.Or(acks, usualAcks) {
	case "0":
		p.options = append(p.options, kgo.RequiredAcks(kgo.NoAck()))
	case "1":
		p.options = append(p.options, kgo.RequiredAcks(kgo.LeaderAck()))
	case "all", "-1":
	default:
		c.Fail("kafka.producer.acks", diag.Errorf("%s must be 0, 1 or all", c.Key("kafka.producer.acks")))
	}
	return p
}

func (p *producer) open() (err error) {
	p.client, err = kgo.NewClient(p.options...)
	return err
}

func (p *producer) send(ctx context.Context, events []component.Event, topicOf func(component.Headers) (string, error)) (err error) {
	records := make([]*kgo.Record, len(events))
	for i, event := range events {
		record := &kgo.Record{Partition: int32(p.partition)}
		if record.Topic, err = topicOf(event.Headers); err != nil {
			return err
		}
		if p.wholeEvents {
			record.Value = event.AppendAvro(nil)
		} else {
			// The client may read it after giving up, and a nil value would be a tombstone.
			record.Value = append([]byte{}, event.Body...)
		}
		if key, ok := event.Headers.Get("key"); ok {
			record.Key = []byte(key)
		}
		if text, ok := event.Headers.Get(p.partitionHeader); ok && p.partitionHeader != "" {
			partition, err := strconv.ParseUint(text, 10, 31)
			if err != nil {
				return diag.New(diag.BadData, "the header %s is %.40q, and not a partition's number", p.partitionHeader, text)
			}
			record.Partition = int32(partition)
		}
		records[i] = record
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := p.client.ProduceSync(ctx, records...).FirstErr(); err != nil {
		return fmt.Errorf("cannot write to Kafka: %w", err)
	}
	return nil
}

// partitioner takes the partition that a record names, or else chooses as Java's client does.
type partitioner struct{ kgo.TopicPartitioner }

func (partitioner) ForTopic(topic string) kgo.TopicPartitioner {
	return partitioner{kgo.StickyKeyPartitioner(nil).ForTopic(topic)}
}

func (p partitioner) RequiresConsistency(r *kgo.Record) bool {
	return r.Partition >= 0 || p.TopicPartitioner.RequiresConsistency(r)
}

func (p partitioner) Partition(r *kgo.Record, count int) int {
	if r.Partition >= 0 {
		return int(r.Partition)
	}
	return p.TopicPartitioner.Partition(r, count)
}

func (p partitioner) OnNewBatch() {
	if sticky, ok := p.TopicPartitioner.(kgo.TopicPartitionerOnNewBatch); ok {
		sticky.OnNewBatch()
	}
}

// consumer reads as a member of a group, and commits offsets only when told to.
type consumer struct {
	log         component.Log
	options     []kgo.Opt
	wholeEvents bool
	client      *kgo.Client
}

func newConsumer(c *component.Config, wholeEvents bool, resets ...string) *consumer {
	c.Tuning("zookeeperConnect migrateZookeeperOffsets")
	group, _ := c.Lookup("kafka.consumer.group.id", "groupId")
	start := kgo.NewOffset().AtEnd()
	switch c.Choice("kafka.consumer.auto.offset.reset", append(resets, "none")...) {
	case "earliest":
		start = kgo.NewOffset().AtStart()
	case "none":
		start = kgo.NewOffset().AtCommitted()
	}
	isolation := kgo.ReadUncommitted()
	if c.Choice("kafka.consumer.isolation.level", "read_uncommitted", "read_committed") == "read_committed" {
		isolation = kgo.ReadCommitted()
	}
	// Java's consumers assign by range, and a group's members must have a way in common.
	return &consumer{log: c.Log, wholeEvents: wholeEvents, options: append(connection(c, "consumer"), kgo.ConsumerGroup(cmp.Or(group, "flume")), kgo.DisableAutoCommit(),
		kgo.Balancers(kgo.RangeBalancer()), kgo.ConsumeResetOffset(start), kgo.FetchIsolationLevel(isolation), kgo.FetchMaxBytes(4<<20), kgo.FetchMaxWait(500*time.Millisecond))}
}

func (c *consumer) open(options ...kgo.Opt) (err error) {
	c.client, err = kgo.NewClient(append(options, c.options...)...)
	return err
}

// poll waits for records until ctx ends. The client overcomes its own errors, so they are only logged.
func (c *consumer) poll(ctx context.Context, most int) []*kgo.Record {
	fetches := c.client.PollRecords(ctx, most)
	fetches.EachError(func(topic string, partition int32, err error) {
		if !errors.Is(err, ctx.Err()) {
			c.log.Error(fmt.Errorf("cannot read from Kafka, at topic %q and partition %d: %w", topic, partition, err))
		}
	})
	return fetches.Records()
}

func (c *consumer) event(record *kgo.Record) (component.Event, error) {
	event := component.Event{Body: record.Value}
	if c.wholeEvents {
		decoder := component.Decoder{Rest: record.Value}
		if event = decoder.Event(); decoder.Err != nil {
			return event, diag.New(diag.BadData, "offset %d of partition %d of %s does not hold a Flume event", record.Offset, record.Partition, record.Topic).
				WithHint("If other programs write the topic, set useFlumeEventFormat or parseAsFlumeEvent to false.")
		}
	}
	if record.Key != nil {
		event.Headers = event.Headers.With("key", string(record.Key))
	}
	return event, nil
}

func (c *consumer) commit(records []*kgo.Record) error {
	ctx, cancel := context.WithTimeout(context.Background(), commitPatience)
	defer cancel()
	if err := c.client.CommitRecords(ctx, records...); err != nil {
		return fmt.Errorf("cannot commit offsets to Kafka, so events may come twice: %w", err)
	}
	return nil
}
