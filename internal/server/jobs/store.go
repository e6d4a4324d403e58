//go:build !js

package jobs

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/mapside/mapside/internal/server/api"
)

// formatVersion is that of the files in the state folder.
const formatVersion = 1

// Each job has a file, and one for its events once it has ended.
const (
	jobSuffix    = ".job"
	eventsSuffix = ".events"
	newSuffix    = ".new"
)

type record struct {
	Version int        `json:"version"`
	Job     api.Job    `json:"job,omitzero"`
	Events  []Numbered `json:"events,omitempty"`
}

type store struct {
	dir *os.Root
	log *log.Logger
}

// write replaces a file in one step, so that a killed server leaves the old one or the new.
func (s store) write(name string, r record) error {
	r.Version = formatVersion
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	if err := s.dir.WriteFile(name+newSuffix, data, 0o600); err != nil {
		_ = s.dir.Remove(name + newSuffix) // else the next start does
		return err
	}
	return s.dir.Rename(name+newSuffix, name)
}

func (s store) read(name string) (record, error) {
	var r record
	data, err := s.dir.ReadFile(name)
	if err == nil {
		err = json.Unmarshal(data, &r)
	}
	if err == nil && r.Version != formatVersion {
		err = fmt.Errorf("its format is version %d, and this server reads %d", r.Version, formatVersion)
	}
	return r, err
}

func (s store) save(job api.Job) error { return s.write(job.ID+jobSuffix, record{Job: job}) }

// update is save for a job that goes on whether or not the disk takes the news.
func (s store) update(job api.Job) {
	if err := s.save(job); err != nil {
		s.log.Printf("job %s will not be remembered as %s: %v", job.ID, job.State, err)
	}
}

// load returns the stored jobs, oldest first. It leaves a file that it cannot read as it is.
func (s store) load() ([]api.Job, error) {
	files, err := fs.ReadDir(s.dir.FS(), ".")
	if err != nil {
		return nil, err
	}
	var jobs []api.Job
	for _, file := range files {
		if strings.HasSuffix(file.Name(), newSuffix) {
			s.remove(file.Name())
		}
		id, ok := strings.CutSuffix(file.Name(), jobSuffix)
		if !ok {
			continue
		}
		r, err := s.read(file.Name())
		if err != nil {
			s.log.Printf("passing over the record of job %s: %v", id, err)
			continue
		}
		r.Job.ID = id
		jobs = append(jobs, r.Job)
	}
	slices.SortFunc(jobs, func(a, b api.Job) int { return a.Created.Compare(b.Created) })
	return jobs, nil
}

func (s store) forget(id string) {
	s.remove(id + eventsSuffix)
	s.remove(id + jobSuffix)
}

func (s store) remove(name string) {
	if err := s.dir.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.log.Print(err)
	}
}
