package formats

import (
	"cmp"
	"slices"
	"unicode/utf16"

	"github.com/mapside/mapside/engine"
)

// A block is a chunk that waits to be packed.
type block struct {
	engine.Chunk
	hosts     []string
	simulated bool
	taken     bool
}

// cutBlocks cuts each block of each file at MaxSize. A remainder of one to two
// times that is halved, so that no sliver is left.
func cutBlocks(files []engine.File, sizing engine.Sizing) ([]block, error) {
	var blocks []block
	var counted int64
	for _, file := range files { // refuse an absurd plan before making it
		if counted++; !file.Whole {
			counted += file.Size / min(file.BlockSize, cmp.Or(sizing.MaxSize, file.BlockSize))
		}
	}
	if err := sizing.CheckCount(counted - int64(len(files))); err != nil {
		return nil, err
	}
	for _, file := range files {
		add := func(start, length int64) {
			b := block{Chunk: engine.Chunk{Path: file.Path, Start: start, Length: length, Whole: file.Whole}, simulated: file.Simulated}
			if length > 0 {
				b.hosts = file.BlockHosts(start / file.BlockSize)
			}
			blocks = append(blocks, b)
		}
		if file.Whole || file.Size == 0 {
			add(0, file.Size)
			continue
		}
		for start := int64(0); start < file.Size; {
			length := min(file.Size-start, file.BlockSize-start%file.BlockSize)
			if limit := sizing.MaxSize; limit > 0 && length > limit {
				length = min(limit, length/2)
			}
			add(start, length)
			start += length
		}
	}
	return blocks, nil
}

// A node is a host and the blocks on it that it has not looked at yet.
type node struct {
	host   string // "" for the one node that holds every block of simulated hosts
	blocks []*block
	served bool // it has had a split
}

// pack makes splits as Hadoop does on one rack. The hosts take turns, each
// making a split of maxSize from its own blocks, until none can. What is left,
// and empty files, which no host has, is then packed in order.
func pack(blocks []block, maxSize, minPerNode int64) []engine.Split {
	var splits []engine.Split
	// fill picks free blocks from the front of list, until they reach maxSize.
	fill := func(list []*block) (picked, rest []*block, size int64) {
		for len(list) > 0 && (maxSize == 0 || size < maxSize) {
			if b := list[0]; !b.taken {
				picked, size = append(picked, b), size+b.Length
			}
			list = list[1:]
		}
		return picked, list, size
	}
	take := func(picked []*block, host string) {
		split := engine.Split{Chunks: make([]engine.Chunk, len(picked))}
		for i, b := range picked {
			split.Chunks[i], b.taken = b.Chunk, true
		}
		if host != "" {
			split.Hosts = []string{host}
		} else if picked[0].simulated {
			split.Hosts = picked[0].hosts
		}
		splits = append(splits, split)
	}

	for nodes := listNodes(blocks); len(nodes) > 0; {
		nodes = slices.DeleteFunc(nodes, func(n *node) (done bool) {
			picked, rest, size := fill(n.blocks)
			full := maxSize > 0 && size >= maxSize
			if full || minPerNode > 0 && size >= minPerNode && !n.served {
				take(picked, n.host)
			}
			n.blocks, n.served = rest, true
			return !full
		})
	}
	left := make([]*block, len(blocks))
	for i := range blocks {
		left[i] = &blocks[i]
	}
	for len(left) > 0 {
		var picked []*block
		if picked, left, _ = fill(left); len(picked) > 0 {
			take(picked, "")
		}
	}
	return splits
}

// listNodes returns the hosts in the order of their turns, which in Hadoop is
// that of a java.util.HashMap of their names.
func listNodes(blocks []block) []*node {
	var nodes []*node
	named := map[string]*node{}
	for i := range blocks {
		b := &blocks[i]
		hosts := b.hosts
		if b.simulated && len(hosts) > 0 {
			hosts = []string{""}
		}
		for _, host := range hosts {
			n := named[host]
			if n == nil {
				n = &node{host: host}
				named[host], nodes = n, append(nodes, n)
			}
			if len(n.blocks) == 0 || n.blocks[len(n.blocks)-1] != b { // two datanodes may share a host
				n.blocks = append(n.blocks, b)
			}
		}
	}
	buckets := uint32(16)
	for 4*len(nodes) > 3*int(buckets) {
		buckets *= 2
	}
	bucket := func(n *node) uint32 {
		var hash uint32
		for _, unit := range utf16.Encode([]rune(n.host)) {
			hash = 31*hash + uint32(unit)
		}
		return (hash ^ hash>>16) % buckets
	}
	slices.SortStableFunc(nodes, func(a, b *node) int { return cmp.Compare(bucket(a), bucket(b)) })
	return nodes
}
