// Package mahoutio reads, writes and prints the Writables that Mahout keeps in SequenceFiles and model files.
package mahoutio

import (
	"encoding/binary"
	"math"

	"github.com/sengi-project/sengi/internal/format/writable"
)

// The classes of keys and values.
const (
	TextClass           = "org.apache.hadoop.io.Text"
	IntClass            = "org.apache.hadoop.io.IntWritable"
	LongClass           = "org.apache.hadoop.io.LongWritable"
	DoubleClass         = "org.apache.hadoop.io.DoubleWritable"
	NullClass           = "org.apache.hadoop.io.NullWritable"
	VarIntClass         = "org.apache.mahout.math.VarIntWritable"
	VarLongClass        = "org.apache.mahout.math.VarLongWritable"
	VectorClass         = "org.apache.mahout.math.VectorWritable"
	TupleClass          = "org.apache.mahout.common.StringTuple"
	ClusterClass        = "org.apache.mahout.clustering.iterator.ClusterWritable"
	PolicyClass         = "org.apache.mahout.clustering.iterator.ClusteringPolicyWritable"
	PointClass          = "org.apache.mahout.clustering.classify.WeightedPropertyVectorWritable"
	WeightedVectorClass = "org.apache.mahout.clustering.classify.WeightedVectorWritable"
	RecommendedClass    = "org.apache.mahout.cf.taste.hadoop.RecommendedItemsWritable"
	PatternsClass       = "org.apache.mahout.fpm.pfpgrowth.convertors.string.TopKStringPatterns"
)

// Input is Java's DataInput. Once a field is bad or cut short, Failed is set and the rest are zero.
type Input struct{ writable.Cursor }

// NewInput reads from the start of data.
func NewInput(data []byte) *Input { return &Input{writable.Cursor{Data: data}} }

// Done reports whether all the data was read, and was good.
func (in *Input) Done() bool { return !in.Failed && in.At == len(in.Data) }

// Bool is readBoolean.
func (in *Input) Bool() bool { return in.Fixed(1) != 0 }

// Int32 is readInt.
func (in *Input) Int32() int32 {
	if data := in.Bytes(4); !in.Failed {
		return int32(binary.BigEndian.Uint32(data))
	}
	return 0
}

// Int64 is readLong.
func (in *Input) Int64() int64 {
	if data := in.Bytes(8); !in.Failed {
		return int64(binary.BigEndian.Uint64(data))
	}
	return 0
}

// Float32 is readFloat.
func (in *Input) Float32() float32 { return math.Float32frombits(uint32(in.Int32())) }

// Float64 is readDouble.
func (in *Input) Float64() float64 { return math.Float64frombits(uint64(in.Int64())) }

// Length is readInt for a count of things that each take at least one of the bytes that are left.
func (in *Input) Length() int {
	count := int(in.Int32())
	if in.Failed = in.Failed || count < 0 || count > len(in.Data)-in.At; in.Failed {
		return 0
	}
	return count
}

// Unsigned is Varint.readUnsignedVarLong.
func (in *Input) Unsigned() uint64 {
	value, size := binary.Uvarint(in.Data[in.At:])
	if in.Failed = in.Failed || size <= 0; in.Failed {
		return 0
	}
	in.At += size
	return value
}

// Signed is Varint.readSignedVarLong, and readSignedVarInt. binary.AppendVarint writes both.
func (in *Input) Signed() int64 {
	value := in.Unsigned()
	return int64(value>>1) ^ -int64(value&1)
}

// AppendBool is writeBoolean.
func AppendBool(dst []byte, value bool) []byte {
	if value {
		return append(dst, 1)
	}
	return append(dst, 0)
}

// AppendInt32 is writeInt.
func AppendInt32[T int | int32](dst []byte, value T) []byte {
	return binary.BigEndian.AppendUint32(dst, uint32(value))
}

// AppendInt64 is writeLong.
func AppendInt64(dst []byte, value int64) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(value))
}

// AppendFloat32 is writeFloat.
func AppendFloat32(dst []byte, value float32) []byte {
	return binary.BigEndian.AppendUint32(dst, math.Float32bits(value))
}

// AppendFloat64 is writeDouble.
func AppendFloat64(dst []byte, value float64) []byte {
	return binary.BigEndian.AppendUint64(dst, math.Float64bits(value))
}
