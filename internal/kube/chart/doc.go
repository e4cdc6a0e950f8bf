// Package chart turns a Helm chart into the documents of a bundle. It applies nothing.
//
// Render runs Helm's engine several times, each in a worker process:
//
//  1. The real render replays the generated values that are known, and makes the others.
//  2. A probe renders with every secret input altered. Each field that then differs is secret.
//  3. Those fields are looked up in the last body and in the cluster. If they hold other generated values, 1 and 2 run again with those.
//  4. If the chart has asked for an API that the cluster lacks, one more render says whether the answer matters.
//
// With its package source, this is the only importer of Helm.
package chart
