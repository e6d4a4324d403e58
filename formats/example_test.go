package formats_test

import (
	"os"

	"github.com/mapside/mapside/engine"
	"github.com/mapside/mapside/formats"
)

func ExampleXMLOutput() {
	w, _ := formats.XMLOutput{Fields: [][]string{{"year", "title"}}}.NewWriter(os.Stdout)
	_ = w.Write(&engine.Record{Key: engine.LongValue(0), Value: engine.TextValue([]byte("1988,R&D"))})
	_ = w.Close()
	// Output:
	// <?xml version="1.0" encoding="UTF-8"?>
	// <recs>
	//   <rec>
	//     <key>0</key>
	//     <year>1988</year>
	//     <title>R&amp;D</title>
	//   </rec>
	// </recs>
}
