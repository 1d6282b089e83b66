// Package results holds what a student hands in after taking labs, and sums up a class.
package results

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/foredrain/foredrain/internal/lab"
	"github.com/foredrain/foredrain/internal/lab/lesson"
	"github.com/foredrain/foredrain/internal/lab/store"
	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/sched/report"
)

const kind = "LabResults"

// Student is one student's results. Its JSON is the file that they hand in.
type Student struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	// Labs has an attempt for each lab that was started, and two if it was started both offline and live.
	Labs []Attempt `json:"labs"`
}

// Attempt is a student's work on one lab.
type Attempt struct {
	Lab      string     `json:"lab"`
	Mode     store.Mode `json:"mode"`
	Restarts int        `json:"restarts"`
	// Tasks has all the lab's tasks, in order.
	Tasks []Task `json:"tasks"`
}

// Task is a student's work on one task.
type Task struct {
	Title string `json:"title"`
	Done  bool   `json:"done"`
	// Question is "" if the task has none, and Grade if the student has not answered it.
	Question string       `json:"question,omitempty"`
	Grade    lesson.Grade `json:"grade,omitempty"`
	// Answer is "" if the progress was saved by a release that kept only the grade.
	Answer   string             `json:"answer,omitempty"`
	Hints    int                `json:"hints"`
	Solution lesson.SolutionUse `json:"solution,omitempty"`
	Seconds  int                `json:"seconds"`
}

// NewStudent returns results without any lab.
func NewStudent(name string) Student {
	return Student{APIVersion: report.APIVersion, Kind: kind, Name: name, Labs: []Attempt{}}
}

// NewAttempt combines a lab with the progress that was saved for it.
func NewAttempt(l *lab.Lab, mode store.Mode, progress store.Progress) Attempt {
	attempt := Attempt{Lab: l.Name, Mode: mode, Restarts: progress.Restarts}
	if progress.Retake != nil {
		attempt.Restarts = max(attempt.Restarts, progress.Retake.Restarts)
	}
	for i, task := range l.Tasks {
		work := progress.Work[i+1]
		result := Task{
			Title:    task.Title,
			Done:     i < progress.Done,
			Grade:    progress.Predictions[i+1],
			Answer:   strings.Join(work.Answer, " + "),
			Hints:    work.Hints,
			Solution: work.Solution,
			Seconds:  work.Seconds,
		}
		if task.Predict != nil {
			result.Question = strings.TrimSpace(task.Predict.Ask)
		}
		attempt.Tasks = append(attempt.Tasks, result)
	}
	return attempt
}

// Parse reads a student's file, however it was saved.
func Parse(data []byte) (Student, error) {
	const ask = `ask for the output of "lab report -o json"`
	var student Student
	err := json.Unmarshal([]byte(text.Decode(data)), &student)
	switch {
	case student.Kind == kind && student.APIVersion != report.APIVersion:
		return Student{}, fmt.Errorf("it has the version %q; read it with a newer foredrain", student.APIVersion)
	case err != nil:
		cause := text.WithoutGoTypes(err.Error())
		return Student{}, fmt.Errorf("it is not a whole file of results (%s); %s", cause, ask)
	case student.Kind != kind:
		return Student{}, errors.New("it is not a file of results; " + ask)
	case strings.TrimSpace(student.Name) == "":
		return Student{}, errors.New(`it has no name; ask for a file that was written with --name`)
	}
	for _, attempt := range student.Labs {
		for _, task := range attempt.Tasks {
			if err := task.validate(); err != nil {
				return Student{}, fmt.Errorf("the task %q of %s has %w", task.Title, attempt.Lab, err)
			}
		}
	}
	return student, nil
}

func (t Task) validate() error {
	const limit = 1 << 28 // far above any real figure, and low enough for sums not to overflow
	switch {
	case min(t.Hints, t.Seconds) < 0 || max(t.Hints, t.Seconds) > limit:
		return errors.New("an impossible number of hints or seconds")
	case t.Grade != "" && t.Grade != lesson.Right && t.Grade != lesson.Tie && t.Grade != lesson.Missed:
		return fmt.Errorf("the unknown grade %q", t.Grade)
	default:
		return nil
	}
}

// Started reports whether the student has done anything in the task.
func (t Task) Started() bool { return t.Done || t.Grade != "" || t.Hints > 0 || t.Solution != "" }
