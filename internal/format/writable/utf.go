package writable

import (
	"encoding/binary"
	"math"
	"unicode/utf16"

	"github.com/sengi-project/sengi/internal/javalike"
)

// MaxUTF is the longest text that AppendUTF is sure to take, in bytes.
const MaxUTF = math.MaxUint16 / 3

// AppendUTF is DataOutput.writeUTF. The caller refuses text that takes more than 65,535 bytes, which none within MaxUTF does.
func AppendUTF(dst []byte, text string) []byte {
	start := len(dst)
	dst = append(dst, 0, 0)
	var buffer [64]uint16
	for _, unit := range javalike.AppendUnits(buffer[:0], []byte(text)) {
		switch {
		case unit != 0 && unit < 0x80:
			dst = append(dst, byte(unit))
		case unit < 0x800:
			dst = append(dst, 0xc0|byte(unit>>6), 0x80|byte(unit&0x3f))
		default:
			dst = append(dst, 0xe0|byte(unit>>12), 0x80|byte(unit>>6&0x3f), 0x80|byte(unit&0x3f))
		}
	}
	binary.BigEndian.PutUint16(dst[start:], uint16(len(dst)-start-2))
	return dst
}

// UTF is DataInput.readUTF.
func (c *Cursor) UTF() string {
	data := c.Bytes(c.Fixed(2))
	units := make([]uint16, 0, len(data))
	for len(data) > 0 {
		switch first := uint16(data[0]); {
		case first < 0x80:
			units, data = append(units, first), data[1:]
		case first>>5 == 6 && len(data) >= 2:
			units, data = append(units, first&0x1f<<6|uint16(data[1]&0x3f)), data[2:]
		case first>>4 == 14 && len(data) >= 3:
			units, data = append(units, first<<12|uint16(data[1]&0x3f)<<6|uint16(data[2]&0x3f)), data[3:]
		default:
			c.Failed = true
			return ""
		}
	}
	return string(utf16.Decode(units))
}
