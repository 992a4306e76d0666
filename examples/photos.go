package examples

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
)

// photos draws mosaics of 8 by 8 tiles. Every fifth is also saved at twice the size.
func photos(d *data) {
	for number := 1; number <= 12; number++ {
		var tiles [64]color.RGBA
		sky := d.IntN(156)
		for i := range tiles {
			tiles[i] = color.RGBA{uint8(d.IntN(256)), uint8(d.IntN(256)), uint8(sky + d.IntN(100)), 255}
		}
		save := func(name string, side int) {
			picture := image.NewRGBA(image.Rect(0, 0, 8*side, 8*side))
			for i, tile := range tiles {
				draw.Draw(picture, image.Rect(0, 0, side, side).Add(image.Pt(i%8, i/8).Mul(side)), image.NewUniform(tile), image.Point{}, draw.Src)
			}
			// Writing to memory cannot fail.
			_ = png.Encode(d.file(fmt.Sprintf(name, number)), picture)
		}
		if save("mosaic%02d.png", 8); number%5 == 0 {
			save("poster%02d.png", 16)
		}
	}
}
