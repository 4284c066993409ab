# What cluster/aws.yaml needs in your account, once: two roles, a security group and a placement group.
#   aws cloudformation deploy --stack-name bip3d --template-file cluster/aws-account.yaml \
#     --capabilities CAPABILITY_NAMED_IAM --parameter-overrides Vpc=vpc-… Bucket=my-bucket SshFrom=10.0.0.0/16
#   aws cloudformation describe-stacks --stack-name bip3d --query 'Stacks[0].Outputs'
Parameters:
  Vpc: {Type: "AWS::EC2::VPC::Id"}
  Bucket: {Type: String, Description: holds the shards and the runs}
  SshFrom: {Type: String, Description: the addresses from which you run `ray up`}

Resources:
  BucketAccess:  # Workers read the shards, and write and prune the checkpoints.
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [s3:ListBucket]
            Resource: {Fn::Sub: "arn:${AWS::Partition}:s3:::${Bucket}"}
          - Effect: Allow
            Action: [s3:GetObject, s3:PutObject, s3:DeleteObject, s3:AbortMultipartUpload]
            Resource: {Fn::Sub: "arn:${AWS::Partition}:s3:::${Bucket}/*"}

  WorkerRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: ec2.amazonaws.com}, Action: sts:AssumeRole}]
      ManagedPolicyArns: [{Ref: BucketAccess}]
  WorkerProfile:
    Type: AWS::IAM::InstanceProfile
    Properties: {InstanceProfileName: bip3d-worker, Roles: [{Ref: WorkerRole}]}

  HeadRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: ec2.amazonaws.com}, Action: sts:AssumeRole}]
      ManagedPolicyArns: [{Ref: BucketAccess}]
      Policies:
        - PolicyName: autoscaler
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [ec2:Describe*, ec2:RunInstances]
                Resource: "*"
              - Effect: Allow
                Action: [ec2:CreateTags]
                Resource: "*"
                Condition: {StringEquals: {ec2:CreateAction: RunInstances}}
              - Effect: Allow  # It may change and end only the instances that Ray started.
                Action: [ec2:CreateTags, ec2:StartInstances, ec2:StopInstances, ec2:TerminateInstances]
                Resource: "*"
                Condition: {"Null": {aws:ResourceTag/ray-cluster-name: "false"}}
              - Effect: Allow  # Launching an instance with a role needs the right to pass that role on.
                Action: [iam:PassRole]
                Resource: {Fn::GetAtt: [WorkerRole, Arn]}
  HeadProfile:
    Type: AWS::IAM::InstanceProfile
    Properties: {InstanceProfileName: bip3d-head, Roles: [{Ref: HeadRole}]}

  Nodes:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: The nodes of a BIP3D cluster
      VpcId: {Ref: Vpc}
      SecurityGroupIngress: [{IpProtocol: tcp, FromPort: 22, ToPort: 22, CidrIp: {Ref: SshFrom}}]
      SecurityGroupEgress: [{IpProtocol: "-1", CidrIp: 0.0.0.0/0}]
  # EFA's traffic is not IP, so both directions need a rule that names the group itself. Ray's own group has only one.
  FromNodes:
    Type: AWS::EC2::SecurityGroupIngress
    Properties: {GroupId: {Ref: Nodes}, IpProtocol: "-1", SourceSecurityGroupId: {Ref: Nodes}}
  ToNodes:
    Type: AWS::EC2::SecurityGroupEgress
    Properties: {GroupId: {Ref: Nodes}, IpProtocol: "-1", DestinationSecurityGroupId: {Ref: Nodes}}

  Placement:
    Type: AWS::EC2::PlacementGroup
    Properties: {Strategy: cluster}

Outputs:
  Group: {Value: {Ref: Nodes}}
  Placement: {Value: {Ref: Placement}}
