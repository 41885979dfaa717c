apiVersion: v2
name: operators
version: 1.0.0
