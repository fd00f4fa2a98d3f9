package bigquery

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"os"
	"path/filepath"
	"strings"

	api "google.golang.org/api/bigquery/v2"

	"github.com/parity/parity/internal/testkit/standins/bigquery/googlesql"
)

// upload is a load job whose file is on its way.
type upload struct {
	request api.Job
	content []byte
}

// startUpload takes a small file whole, or opens a resumable upload.
func (s *Server) startUpload(e *exchange) (*api.Job, error) {
	u := &upload{}
	if e.URL.Query().Get("uploadType") == "resumable" {
		if err := json.NewDecoder(e.Body).Decode(&u.request); err != nil {
			return nil, err
		}
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.uploads[u.request.JobReference.JobId] = u
		e.header.Set("Location", s.rest.URL+"/upload/"+u.request.JobReference.JobId)
		return &api.Job{}, nil
	}
	_, parameters, _ := mime.ParseMediaType(e.Header.Get("Content-Type"))
	parts := multipart.NewReader(e.Body, parameters["boundary"])
	part, err := parts.NextPart()
	if err == nil {
		err = json.NewDecoder(part).Decode(&u.request)
	}
	if err == nil {
		part, err = parts.NextPart()
	}
	if err == nil {
		u.content, err = io.ReadAll(part)
	}
	if err != nil {
		return nil, err
	}
	return s.load(u)
}

func (s *Server) continueUpload(e *exchange) (*api.Job, error) {
	chunk, err := io.ReadAll(e.Body)
	if err != nil {
		return nil, err
	}
	span := e.Header.Get("Content-Range")
	s.mutex.Lock()
	u := s.uploads[e.PathValue("upload")]
	from := len(u.content)
	_, _ = fmt.Sscanf(span, "bytes %d-", &from) // an empty last chunk names no start
	u.content = append(u.content[:from], chunk...)
	s.mutex.Unlock()
	if strings.HasSuffix(span, "/*") {
		e.header.Set("X-Http-Status-Code-Override", "308")
		return &api.Job{}, nil
	}
	return s.load(u)
}

func (s *Server) load(u *upload) (*api.Job, error) {
	load := u.request.Configuration.Load
	if load.SourceFormat != "PARQUET" || load.WriteDisposition != "WRITE_APPEND" || load.CreateDisposition != "CREATE_NEVER" {
		return nil, refusal("invalid", "The stand-in only appends Parquet to a table that exists.")
	}
	path, to := filepath.Join(s.t.TempDir(), "upload.parquet"), load.DestinationTable
	if err := os.WriteFile(path, u.content, 0o600); err != nil {
		return nil, err
	}
	return s.start(&u.request, func(ctx context.Context, j *job, fault Fault) error {
		name := googlesql.Name{Dataset: googlesql.Dataset{Project: to.ProjectId, ID: to.DatasetId}, Table: to.TableId}
		count, err := s.database.LoadParquet(ctx, name, path, load.DecimalTargetTypes)
		if fault.Short {
			count--
		}
		j.statistics.Load = &api.JobStatistics3{OutputRows: count}
		return err
	})
}
