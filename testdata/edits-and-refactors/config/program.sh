#!/bin/sh
. ./helper.sh
