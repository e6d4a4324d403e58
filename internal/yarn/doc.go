// Package yarn runs a job's tasks in the containers of a Hadoop cluster.
//
// The job's runner stays where the command was typed. For each attempt at a task
// it has a small Java launcher ask YARN for a container, which runs this same
// binary. Runner and containers speak only through HDFS, in the job's stage:
//
//	tmp/yarn/mapside, job.json   what every container is given
//	tmp/yarn/7/task.json         what attempt 7 is to do
//	tmp/yarn/7/alive-BEAT-READ   renamed each second: a heartbeat, with the bytes read
//	tmp/yarn/7/map-3.0-0         the task's files
//	tmp/yarn/7/reply.json        its result or error; appears last, and whole
//
// An attempt writes only in its own folder, and the runner takes the files of
// one attempt a task. So one that dies halfway, or lives on after it was given
// up, cannot add or double a record.
package yarn
