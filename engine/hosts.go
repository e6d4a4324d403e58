package engine

import (
	"cmp"
	"slices"
)

// The simulated cluster: each block has simulatedReplicas copies, on neighbouring hosts.
var simulatedHosts = []string{"sim1", "sim2", "sim3", "sim4", "sim5", "sim1", "sim2"}

const simulatedReplicas = 3

// BlockHosts returns the hosts that hold a block. The caller must not change them.
func (f File) BlockHosts(block int64) []string {
	if !f.Simulated {
		if block >= int64(len(f.Hosts)) {
			return nil
		}
		return f.Hosts[block]
	}
	seed := uint32(hashBytes([]byte(f.Path)))
	first := (int64(seed) + 2*block) % int64(len(simulatedHosts)-simulatedReplicas+1)
	return simulatedHosts[first : first+simulatedReplicas : first+simulatedReplicas]
}

// SplitHosts returns the hosts that Hadoop gives to a range of the file. The
// mapreduce API takes those of the block in which it starts. The mapred API
// takes those that hold most of its bytes, as many as its last block has.
func (f File) SplitHosts(api API, start, length int64) []string {
	if f.Size == 0 {
		return nil
	}
	first, last := start/f.BlockSize, (start+length-1)/f.BlockSize
	if api == MapReduce || last <= first {
		return f.BlockHosts(first)
	}
	replicas := len(f.BlockHosts(last))
	if f.Simulated { // placement repeats, so a few rounds of it settle the ranking
		last = min(last, first+4*int64(len(simulatedHosts)))
	}
	var hosts []string
	held := map[string]int64{}
	for block := first; block <= last; block++ {
		bytes := min(start+length, (block+1)*f.BlockSize) - max(start, block*f.BlockSize)
		for _, host := range f.BlockHosts(block) {
			if held[host] == 0 {
				hosts = append(hosts, host)
			}
			held[host] += bytes
		}
	}
	slices.SortStableFunc(hosts, func(a, b string) int { return cmp.Compare(held[b], held[a]) })
	return hosts[:min(len(hosts), replicas)]
}
